import CofferSystem

/// One wallet's keychain and journal.
package struct Storage: Sendable {
    package let keychain: any Keychain
    package let journal: any JournalStore
    /// The unsafe settings that were found when the store was opened.
    package let warnings: [Finding]
    /// Removes every item and journal row of this wallet, and of no other. The store stays open and usable.
    package let erase: @Sendable () throws -> Void

    package init(
        keychain: any Keychain, journal: any JournalStore, warnings: [Finding] = [],
        erase: @escaping @Sendable () throws -> Void
    ) {
        self.keychain = keychain
        self.journal = journal
        self.warnings = warnings
        self.erase = erase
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
}

/// A back end that can erase its whole wallet. This is separate from `Keychain` and `JournalStore`, so that code which
/// holds only one of those cannot erase a wallet.
protocol Erasable: Sendable {
    func erase() throws
}
