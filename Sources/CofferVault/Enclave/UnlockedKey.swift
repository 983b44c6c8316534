import CofferEnclave
import CofferEncoding
import CofferRecords

/// An enclave key that is ready to unwrap.
struct UnlockedKey: Sendable {
    /// An open enclave, with the passphrase that opened it.
    struct Source: Sendable {
        let spec: EnclaveSpec
        let enclave: any Enclave
        /// The passphrase is read once and remembered. If it were asked for again, a typing error could give a second
        /// key a different one.
        let passphrase: Passphrase

        init(_ spec: EnclaveSpec, passphrase: Passphrase, cost: KDFCost) throws {
            self.spec = spec
            self.passphrase = passphrase.remembered()
            enclave = try spec.open(passphrase: self.passphrase, cost: cost)
            // A passphrase that is missing or mistyped must stop the work before anything is written.
            if spec.needsPassphrase { _ = try self.passphrase.read() }
        }

        /// Refuses a passphrase that is too short for a new key. It is allowed if the machine's software key already
        /// has it, since keeping it exposes nothing new, and such a wallet must still be able to rotate.
        fileprivate func checkPassphrase(forNewKeyOf machine: Machine) throws {
            do {
                try spec.checkNewPassphrase(passphrase, cost: machine.cost)
            } catch {
                guard let current = machine.current, current.spec == .software,
                    (try? enclave.openKey(current.handle())) != nil
                else { throw error }
            }
        }
    }

    let key: any EnclaveKey
    let id: String
    /// Nil for a recovery key.
    let source: Source?

    var isRecovery: Bool { source == nil }

    init(recoveryKey: some EnclaveKey) {
        (key, id, source) = (recoveryKey, recoveryKey.publicKey.enclaveKeyID, nil)
    }

    init(_ handle: EnclaveKeyHandle, in source: Source) throws {
        key = try source.enclave.openKey(handle)
        id = handle.publicKey.enclaveKeyID
        self.source = source
    }

    /// Opens the machine's current enclave key.
    init(currentOf machine: Machine, passphrase: Passphrase) throws {
        guard let slot = machine.current else {
            throw CofferError(
                .locked, "this machine has no enclave key", advice: "\(.recoverOrJoin) again")
        }
        let handle = try slot.handle()
        try self.init(handle, in: Source(slot.spec, passphrase: passphrase, cost: machine.cost))
    }

    /// Makes the machine's pending enclave key. Its label is recorded first, so that the key can still be found and
    /// destroyed if the process is killed.
    static func makePending(in source: Source, directory: WalletDirectory) throws -> UnlockedKey {
        if let machine = try directory.load() { try source.checkPassphrase(forNewKeyOf: machine) }
        var slot = try EnclaveSlot(spec: source.spec, folder: directory.identity(forKeyIn: source.spec))
        try directory.update { $0.pending = slot }
        slot.fill(with: try source.enclave.makeKey(label: slot.label, for: .agreement))
        try directory.update { $0.pending = slot }
        return try UnlockedKey(slot.handle(), in: source)
    }
}
