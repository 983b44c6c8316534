import CofferEncoding
import CofferStorage
import CofferSystem

/// A wallet's items in its keychain. Nothing comes out unchecked, and nothing goes in past a manifest that has changed.
package final class RecordStore: Sendable {
    package struct Observer {
        /// It is weak because the observer uses the store.
        package weak var value: (any EditObserver)?
    }

    package let keychain: any Keychain
    package let authentication: AuthenticationKey
    package let directory: WalletDirectory
    package let observer: Lock<Observer> = Lock(Observer())

    private let manifests: ManifestCache
    private let checkedRecords: CheckedRecords = CheckedRecords()
    private let journalledGeneration: @Sendable () -> Int?

    /// `recoveryKeyID` names a recovery key that stands in for this machine's enclave key. `journalledGeneration` gives
    /// the newest generation that the journal has seen, or nil if it cannot be read.
    package init(
        keychain: any Keychain, authentication: AuthenticationKey, directory: WalletDirectory, recoveryKeyID: String?,
        journalledGeneration: @escaping @Sendable () -> Int?
    ) {
        (self.keychain, self.authentication, self.directory) = (keychain, authentication, directory)
        self.journalledGeneration = journalledGeneration
        manifests = ManifestCache(
            keychain: keychain, authentication: authentication, directory: directory, recoveryKeyID: recoveryKeyID)
    }

    // MARK: Items

    package func read<Value: Record>(_: Value.Type = Value.self, _ accounts: [String]) throws -> [Stored<Value>] {
        let names = accounts.map(Value.kind.name)
        return try zip(names, keychain.read(names)).map { name, data in
            Stored(
                name: name, data: data,
                value: try data.map { try authentication.record(account: name.account, data: $0) })
        }
    }

    package func read<Value: Record>(_: Value.Type = Value.self, _ account: String) throws -> Stored<Value> {
        let name = Value.kind.name(account)
        guard let data = try keychain.read(name) else { return Stored(name: name, data: nil, value: nil) }
        let value: Value = try checkedRecords.record(named: name, data: data) {
            try authentication.record(account: account, data: data)
        }
        return Stored(name: name, data: data, value: value)
    }

    package func put(_ record: some Record) throws -> ItemChange {
        .put(try authentication.item(record))
    }

    // MARK: The manifest

    /// The newest manifest that this process has read. It waits for no store.
    package var lastSnapshot: Snapshot? { manifests.last }
    /// The newest generation that this machine has seen, in a manifest or in the journal.
    package var newestGeneration: Int { max(manifests.generation, (try? directory.load())?.generation ?? 0) }

    /// Reads the manifest afresh. Every request starts here, which is how a revocation reaches the next one.
    ///
    /// Only the journal can tell a machine of a generation that was rolled back before it looked, so it is asked too.
    package func snapshot() throws -> Snapshot { try manifests.read(noOlderThan: journalledGeneration() ?? 0) }

    /// Reads the manifest without asking the journal: for a commit, which has the last entry at hand, and for a request
    /// that will end in one.
    package func snapshot(noOlderThan generation: Int) throws -> Snapshot {
        try manifests.read(noOlderThan: generation)
    }

    /// Runs `body` on a snapshot, and again on a new one if it failed in a way that a change under it would explain,
    /// such as an envelope that a rotation has just removed. So whatever `body` writes must be safe to repeat.
    package func withSnapshot<Value>(from first: Snapshot? = nil, _ body: (Snapshot) throws -> Value) throws -> Value {
        var snapshot = try first ?? snapshot()
        while true {
            do {
                return try body(snapshot)
            } catch let error as CofferError where [.damaged, .locked].contains(error.code) && !error.isWrongPassphrase
            {
                let newer = try self.snapshot()
                guard newer.data != snapshot.data || newer.enclaveKeyID != snapshot.enclaveKeyID else { throw error }
                snapshot = newer
            }
        }
    }

    /// The same on the principal's view, in which a client finds only its own keys.
    package func withSnapshot<Value>(as principal: Principal, _ body: (Snapshot) throws -> Value) throws -> Value {
        try withSnapshot { try body($0.seen(by: principal)) }
    }

    /// Goes back to this machine's own enclave key, once a recovery has made one.
    package func endRecovery() { manifests.endRecovery() }
}

extension Keychain {
    package func manifestData() throws -> [UInt8] {
        guard let data = try read(Manifest.name) else {
            throw CofferError.damaged("the keychain has no manifest for this wallet")
        }
        return data
    }
}
