import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// The transactions that the wallet has promised to deliver, as the journal holds them. It knows nothing of nodes.
struct Outbox: Sendable {
    /// The record has changed since it was read, so the change that was decided on is not made.
    struct Stale: Error {}

    typealias Change = @Sendable (_ record: inout RequestRecord, _ send: inout SendRecord) throws -> Void

    /// One block can mine thousands of sends. Recording them in one commit would take memory for each, and keep new
    /// sends waiting.
    private static let updatesPerCommit: Int = 256

    let vault: Vault

    init(_ vault: Vault) {
        self.vault = vault
        vault.journal.fold(into: OpenAccounts())
    }

    // MARK: Reading

    /// The accounts that have sends which are not final.
    func accounts() throws -> [Nonces] {
        Array(try vault.journal.currentState(as: OpenAccounts.self).state.nonces.values)
    }

    /// The account's nonces. `count` is the node's count of its transactions, which is needed only for its first send.
    func nonces(of account: SendingAccount, count: UInt64) throws -> Nonces {
        try vault.journal.currentState(as: OpenAccounts.self).state.nonces[account]
            ?? vault.journal.reader.lastNonces(of: account)
            ?? Nonces(firstOf: account, count: count, in: vault.journal.reader)
    }

    /// The records of the sends that have these nonces, or last had them.
    func records(of account: SendingAccount, at nonces: [UInt64]) throws -> [RequestRecord] {
        try stride(from: 0, to: nonces.count, by: 1000).flatMap { start in
            let nonces = nonces[start...].prefix(1000)
            return try zip(nonces, vault.journal.reader.entries(tagged: nonces.map(account.tag))).compactMap {
                nonce, entry in
                try RequestRecord(in: entry).flatMap {
                    $0.send?.account == account && $0.send?.nonce == nonce ? $0 : nil
                }
            }
        }
    }

    /// The records of all the sends that are not final.
    func records() throws -> [RequestRecord] {
        try accounts().flatMap { try records(of: $0.account, at: Array($0.open.ranges.joined())) }
    }

    func bytes(of attempt: SendRecord.Attempt) throws -> [UInt8] {
        try vault.result(in: vault.journal.reader.entry(at: attempt.entry))
    }

    func transaction(of attempt: SendRecord.Attempt) throws -> EthereumTransaction {
        try EthereumSignedTransaction(bytes: bytes(of: attempt)).transaction
    }

    // MARK: Writing

    /// An entry that changes a send's record. `change` gets the record as it is under the journal's lock.
    static func update(_ record: RequestRecord, entry: JournalDraft? = nil, _ change: @escaping Change) -> AppendRequest
    {
        let precondition = UnderLock(tags: [RequestRecord.tag(of: record.id)]) { drafts, commit in
            guard let current = try commit.request(record.id) else { throw Stale() }
            let changed = try commit.change(current, in: &drafts[0], change)
            drafts[0].annotate("state", .string(changed.state.rawValue))
        }
        let draft = entry ?? JournalDraft(.requestUpdate, keyName: record.key, by: record.owner)
        return AppendRequest([draft], preconditions: [precondition])
    }

    /// Commits the updates in order. Returns, for each, true if it was made and false if it was `Stale`.
    @discardableResult
    func commit(_ updates: [AppendRequest]) throws -> [Bool] {
        try stride(from: 0, to: updates.count, by: Self.updatesPerCommit).flatMap { start in
            try commit(together: updates[start...].prefix(Self.updatesPerCommit))
        }
    }

    private func commit(together updates: ArraySlice<AppendRequest>) throws -> [Bool] {
        let results = updates.map { update in
            let result = Promise<Result<Void, any Error>>()
            vault.journal.append(update, completion: result.fulfil)
            return result
        }
        return try results.map { $0.wait() }.map { result in
            if case .failure(is Stale) = result { return false }
            try result.get()
            return true
        }
    }
}

extension TagReader {
    fileprivate func lastNonces(of account: SendingAccount) throws -> Nonces? {
        try Nonces(in: newestEntry(tagged: account.tag)).flatMap { $0.account == account ? $0 : nil }
    }
}

extension JournalCommit {
    /// Nil for an account that the outbox has never sent for.
    func nonces(of account: SendingAccount) throws -> Nonces? {
        try state(as: OpenAccounts.self).staged.nonces[account] ?? lastNonces(of: account)
    }

    /// Puts a send into the outbox, with the transaction that the entry signs as its first attempt.
    func open(_ send: SendRecord, as record: inout RequestRecord, nonces: Nonces, in draft: inout JournalDraft) throws {
        try draft.describe(&record)
        record.send = send
        record.send?.attempts = [attempt(hash: record.hash ?? "", isCancel: false)]
        try write(&record, to: &draft)
        draft.tags.append(send.account.tag(of: send.nonce))
        draft.note(nonces)
    }

    /// Describes the transaction that is being signed in this commit, whose bytes will be in the next entry.
    func attempt(hash: String, isCancel: Bool) -> SendRecord.Attempt {
        SendRecord.Attempt(hash: hash, entry: nextSequence, time: time.clock, isCancel: isCancel)
    }

    /// Applies `change` to a send's record and writes it to `draft`. If the send leaves the outbox, the account's
    /// nonces are updated too.
    @discardableResult
    func change(_ before: RequestRecord, in draft: inout JournalDraft, _ change: Outbox.Change) throws -> RequestRecord
    {
        guard var send = before.send else { throw Outbox.Stale() }
        var record = before
        try change(&record, &send)
        (record.send, record.hash) = (send, send.inclusion?.hash ?? send.newest.hash)
        try write(&record, to: &draft)
        // A send that had already left the outbox must not touch its nonce, which another send may have by now.
        guard before.state.isInOutbox else { return record }
        draft.tags.append(send.account.tag(of: send.nonce))
        if !record.state.isInOutbox, var nonces = try nonces(of: send.account) {
            if record.state == .failed {
                nonces.giveUp(send.nonce, freeing: send.freesNonce)
            } else {
                nonces.settle(send.nonce)
            }
            draft.note(nonces)
        }
        return record
    }
}

extension JournalDraft {
    fileprivate mutating func note(_ nonces: Nonces) {
        annotate(Nonces.member, nonces.stored)
        tags.append(nonces.account.tag)
    }
}
