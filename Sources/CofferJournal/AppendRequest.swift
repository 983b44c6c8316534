import CofferEncoding
import CofferStorage

/// Entries that are appended together or not at all.
package struct AppendRequest: Sendable {
    package var drafts: [JournalDraft]
    /// Checked in order, under the journal's lock.
    package var preconditions: [any AppendPrecondition]
    /// Set only by the making or recovery of a wallet, with the time at which its journal's clock starts. Any other
    /// entry in an empty journal would hide that the journal had been emptied.
    var beginning: (time: Int, generation: Int)?

    package init(_ drafts: [JournalDraft], preconditions: [any AppendPrecondition] = []) {
        self.drafts = drafts
        self.preconditions = preconditions
    }
}

/// A decision that must be the same for all threads and machines, and so is made under the journal's lock.
package protocol AppendPrecondition: Sendable {
    /// The tags that `check` will look up. A commit fetches those of all its requests in one query.
    var tags: [JournalTag] { get }

    /// Throws to keep the entries out of the journal, or else may add annotations and tags to them.
    ///
    /// It runs on the thread that commits, so it may read the keychain but must wait for nothing else. It reads the
    /// journal only through `commit`.
    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws
}

/// An error that the journal records in place of the entries that were refused.
package struct JournalledRefusal: Error {
    package let entry: JournalDraft
    /// What the caller is told once the entry is durable.
    package let error: CofferError

    package init(_ error: CofferError, entry: JournalDraft) {
        (self.error, self.entry) = (error, entry)
    }
}

/// The first byte of a tag, which keeps the users of the store's one index apart. The values are stored.
package enum TagSpace: UInt8 {
    case send = 1
    case ethereumNonce, bitcoinCoin, key, change
    case window = 10
    case contractNonce, policy
    case searchTerm = 40
    case reindexed, archive, retained
    case request = 20
    case requestList, idempotencyKey, identicalSend, sendingAccount, loss
    case signInChallenge = 57
    case passkeyCounter

    package func tag(_ bytes: [UInt8]) -> JournalTag { [rawValue] + bytes }
}

extension UInt64 {
    /// In this form, tags sort as their numbers do.
    package var bigEndianBytes: [UInt8] { Swift.withUnsafeBytes(of: bigEndian) { Array($0) } }
}
