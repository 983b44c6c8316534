import CofferEncoding
import CofferStorage
import CofferSystem

/// The newest manifest that this process has checked. Each reading asks the keychain for the item's stamp, so its cost does
/// not grow with the manifest. The item is read only if the stamp has changed, and is checked and parsed only if its
/// bytes have.
final class ManifestCache: Sendable {
    private struct State {
        var snapshot: Snapshot?
        /// The item's stamp just before the bytes of `snapshot` were last read.
        var stamp: [UInt8]?
        /// The newest generation that a manifest or a journal entry has shown.
        var generation: Int = 0
        var recoveryKeyID: String?
    }

    private let keychain: any Keychain
    private let authentication: AuthenticationKey
    private let directory: WalletDirectory
    private let state: Lock<State>

    init(keychain: any Keychain, authentication: AuthenticationKey, directory: WalletDirectory, recoveryKeyID: String?)
    {
        (self.keychain, self.authentication, self.directory) = (keychain, authentication, directory)
        state = Lock(State(recoveryKeyID: recoveryKeyID))
    }

    var last: Snapshot? { state.withLock { $0.snapshot } }
    var generation: Int { state.withLock { $0.generation } }

    func endRecovery() { state.withLock { $0.recoveryKeyID = nil } }

    /// Throws `damaged` if the manifest is older than `generation`, or than one that this machine has seen.
    func read(noOlderThan generation: Int) throws -> Snapshot {
        while true {
            // Read the generations that were seen before reading the manifest. In the other order, a change made in
            // between would make a sound manifest look rolled back.
            let seen = state.withLock { state in
                state.generation = max(state.generation, generation)
                return state
            }
            let machine = try directory.machine()
            let stamp = try keychain.stamp(of: Manifest.name)
            let isUntouched = stamp.flatMap { seen.stamp?.hasSameBytes(as: $0) } == true
            let data = try (isUntouched ? seen.snapshot?.data : nil) ?? keychain.manifestData()
            let enclaveKeyID = seen.recoveryKeyID ?? machine.current?.id ?? ""

            let last = seen.snapshot.flatMap { isUntouched || $0.data.hasSameBytes(as: data) ? $0 : nil }
            let manifest = try last?.manifest ?? authentication.record(account: Manifest.name.account, data: data)
            try manifest.checkNoOlder(than: max(seen.generation, machine.generation))
            if let last, last.enclaveKeyID == enclaveKeyID {
                if !isUntouched { remember(last, stamp: stamp) }
                return last
            }

            let pin = ManifestPin(generation: manifest.generation, data: data)
            try pin.check(against: machine)
            if manifest.enclaveKey(enclaveKeyID) == nil, try directory.machine().current != machine.current { continue }
            _ = try manifest.entry(for: enclaveKeyID, on: machine, isRecovery: seen.recoveryKeyID != nil)
            if manifest.generation > machine.generation { try directory.pin(pin) }
            let snapshot = Snapshot(manifest: manifest, data: data, enclaveKeyID: enclaveKeyID)
            remember(snapshot, stamp: stamp)
            return snapshot
        }
    }

    private func remember(_ snapshot: Snapshot, stamp: [UInt8]?) {
        state.withLock { state in
            guard snapshot.manifest.generation >= state.generation else { return }
            (state.snapshot, state.stamp, state.generation) = (snapshot, stamp, snapshot.manifest.generation)
        }
    }
}

extension Manifest {
    package func checkNoOlder(than seen: Int) throws {
        guard generation < seen else { return }
        throw CofferError.rolledBack(to: generation, but: "\(seen) was seen before")
    }

    /// The entry of the enclave key that opens the wallet here, or the reason that there is none.
    package func entry(for id: String, on machine: Machine, isRecovery: Bool) throws -> EnclaveKeyEntry {
        let entry = enclaveKey(id)
        if let entry, entry.isActive { return entry }
        try checkNoOlder(than: machine.generation)
        if isRecovery { throw noRecoveryKey(id) }
        if retired.contains(id) {
            throw CofferError(
                .locked, "this machine's enclave key \(id) was retired",
                advice: "\(.joinOrRecover)")
        }
        guard machine.stage == .joining else {
            throw CofferError.damaged("the manifest does not list this machine's enclave key")
        }
        throw CofferError(
            .locked, "this machine is not approved yet",
            advice: "\(.approve, id) on a machine that has the wallet")
    }

    package func noRecoveryKey(_ id: String) -> CofferError {
        let reason =
            retired.contains(id)
            ? "was replaced by a later one"
            : enclaveKey(id) != nil ? "is from a rotation that did not finish" : "is not this wallet's"
        let ids = recoveryKeyIDs
        return CofferError(
            .locked, "the recovery key \(id) \(reason)",
            hint: ids.isEmpty
                ? "the wallet has no recovery key" : "find the file of the recovery key \(ids.listed(with: "or"))")
    }
}
