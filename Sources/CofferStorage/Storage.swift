import CofferSystem

/// One wallet's keychain and journal.
package struct Storage: Sendable {
    package let keychain: any Keychain
    package let journal: any JournalStore
    /// What was found unsafe in the store's settings when it was opened.
    package let warnings: [Finding]
    private let eraseAll: @Sendable () throws -> Void

    package init(
        keychain: any Keychain, journal: any JournalStore, warnings: [Finding] = [],
        erase: @escaping @Sendable () throws -> Void
    ) {
        self.keychain = keychain
        self.journal = journal
        self.warnings = warnings
        self.eraseAll = erase
    }

    init(keychain: some Keychain & Erasable, journal: some JournalStore & Erasable, warnings: [Finding] = []) {
        self.init(keychain: keychain, journal: journal, warnings: warnings) {
            try keychain.erase()
            try journal.erase()
        }
    }

    /// A store that touches no file, and lasts as long as its keychain and journal do.
    package static func inMemory() throws -> Storage {
        Storage(keychain: try SQLiteKeychain(.memory), journal: try SQLiteJournal(.memory))
    }

    /// Removes every item and journal row of this wallet, and of no other. The store stays open and usable.
    package func erase() throws {
        try eraseAll()
    }
}

/// A back end that can forget its wallet. It is no part of `Keychain` or `JournalStore`, so that their users cannot.
protocol Erasable: Sendable {
    func erase() throws
}
