import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage

// Reaching the enclave that holds a named key.
extension NamedKeyManager {
    /// Asks the key's device whether it still has the key. Apple's enclave cannot say without a prompt, and is not asked.
    package func availability(ofNamedKey name: String) throws -> NamedKey.Availability {
        try availability(of: namedKeyRecord(name).record)
    }

    /// Tells this machine how to reach a key's TPM or token, and with it every other named key in that device.
    ///
    /// `enclave` is the device's spec, if that has changed since the key was made. `pin` is read only for a token, and
    /// is kept sealed. Nothing is kept unless the key opens.
    package func attachNamedKey(_ name: String, in enclave: EnclaveSpec? = nil, pin: Passphrase = .absent) throws {
        let (key, record) = try namedKeyRecord(name)
        let (spec, pin) = (enclave ?? record.enclave, pin.remembered())
        guard spec.keepsKeys, spec.kind == record.enclave.kind else {
            throw CofferError(
                .badInput, "the P-256 key \"\(name)\" was made in the \(record.enclave.kind) enclave, and cannot move",
                hint: record.enclave.keepsKeys ? "give the spec of that device" : "it has no device to attach")
        }
        try record.explaining {
            let device = try spec.kind == .pkcs11 ? spec.open(passphrase: pin, cost: .low) : open(spec, for: record)
            guard try device.holdsKey(label: record.id) else { throw record.lost(from: spec) }
            _ = try device.openKey(record.handle(of: key))
        }
        try journal.recordBeginning(
            of: JournalDraft(.p256Attach, keyName: name, by: .operator, details: ["enclave": .string(spec.description)])
        )
        try devices.attach(spec, pin: pin)
    }

    /// The key, and a way to open it in its enclave once the input has passed its checks.
    func namedKey(_ name: String, for purpose: NamedKey.Purpose) throws -> (
        key: NamedKey, open: () throws -> any EnclaveKey
    ) {
        let (key, record) = try namedKeyRecord(name)
        guard key.purpose == purpose else {
            throw CofferError(
                .refused, "the P-256 key \"\(name)\" was made to \(key.purpose), not to \(purpose)",
                advice: "\(.newNamedKey, "\(purpose)")")
        }
        func openKey() throws -> any EnclaveKey {
            switch try location(of: record) {
            case .found(let enclave):
                return OpenNamedKey(
                    key: try record.explaining { try enclave.openKey(record.handle(of: key)) }, record: record)
            case .absent: throw record.lost(from: record.enclave)
            case .unknown(let cause): throw record.outOfReach(cause)
            }
        }
        return (key, openKey)
    }

    func availability(of record: NamedKeyRecord) throws -> NamedKey.Availability {
        switch try location(of: record) {
        case .found: .available
        case .absent: .lost(record.lost(from: record.enclave))
        case .unknown(let cause): .outOfReach(record.outOfReach(cause))
        }
    }

    func location(of record: NamedKeyRecord) throws -> KeyLocation {
        try devices.location(ofKey: record.id, madeIn: record.enclave) { try open($0, for: record) }
    }

    /// A named key must outlive a change of passphrase, so it is guarded by a secret that comes from the
    /// authentication key. Only a token, which has one PIN for all its keys, cannot do that.
    func open(_ spec: EnclaveSpec, for record: NamedKeyRecord) throws -> any Enclave {
        guard spec.kind == .pkcs11 else {
            let secret = try records.authentication.derivedKey(for: "named key \(record.id)").bytes
            return try spec.open(passphrase: access.passphrase.asking { secret }, cost: .low)
        }
        if let source = try access.enclaveKey(for: records.snapshot()).source, source.spec == spec {
            return source.enclave
        }
        return try devices.openAttachedToken(spec)
    }

    /// The named keys that are not in software. A damaged item is left for `verify` to name.
    func namedKeysInHardware() throws -> [NamedKeyRecord] {
        var found: [NamedKeyRecord] = []
        try records.keychain.forEachPage(of: ItemKind.p256.service) { page in
            found += page.compactMap {
                try? records.authentication.record(NamedKeyRecord.self, account: $0.name.account, data: $0.data)
            }
        }
        return found.filter { $0.made != nil && $0.enclave != .software }
    }

    /// Attaches the device that a rotation is about to leave, if named keys stay in it.
    func keepAccessToNamedKeys(in source: UnlockedKey.Source) throws {
        guard source.spec.keepsKeys else { return }
        let candidates = try namedKeysInHardware().filter { $0.enclave.kind == source.spec.kind }
        guard try candidates.contains(where: { try source.enclave.holdsKey(label: $0.id) }) else { return }
        try devices.attach(source.spec, pin: source.passphrase)
    }

    /// No PIN is kept once no named key could need it.
    func detachUnusedDevices() throws {
        guard try !records.directory.machine().attachedDevices.isEmpty else { return }
        let kinds = Set(try namedKeysInHardware().map(\.enclave.kind))
        try records.directory.update { $0.attachedDevices.removeAll { !kinds.contains($0.spec.kind) } }
    }
}

/// An enclave key whose failures are told as a named key's.
private struct OpenNamedKey: EnclaveKey {
    let key: any EnclaveKey
    let record: NamedKeyRecord

    var publicKey: NISTPublicKey { key.publicKey }

    func agree(with peer: NISTPublicKey) throws -> SecretBytes { try record.explaining { try key.agree(with: peer) } }
    func sign(_ digest: Digest32) throws -> P256Signature { try record.explaining { try key.sign(digest) } }
}

extension NamedKeyRecord {
    func lost(from spec: EnclaveSpec) -> CofferError {
        CofferError(
            .locked,
            "the P-256 key \"\(account)\" is not in \(spec): that device was cleared or wiped, or is another one",
            advice: "no recovery brings it back: use the device that has it, or \(giveUp)")
    }

    func outOfReach(_ cause: CofferError) -> CofferError {
        let attach: Phrase = "\(.attach, account) with \(enclave.kind == .pkcs11 ? "its PIN, or " : "")its new spec"
        return CofferError(
            cause.code, "the P-256 key \"\(account)\" is out of reach: \(cause.message)",
            advice: enclave.keepsKeys
                ? "connect its device, or \(attach); if that is gone for good, \(giveUp)"
                : "use it where it was made; if it is gone for good, \(giveUp)")
    }

    var madeElsewhere: CofferError {
        CofferError(
            .locked, "this folder is not known to have made the P-256 key \"\(account)\", and another may still use it",
            advice: "delete it from the folder that made it, or \(giveUp), which says how to destroy it by hand")
    }

    /// An enclave points to `recover` for a key that it has lost, which helps only the keys that wrap.
    fileprivate func explaining<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let error as CofferError where error.advice.names(.recover) {
            throw outOfReach(error)
        }
    }

    fileprivate func handle(of key: NamedKey) -> EnclaveKeyHandle {
        EnclaveKeyHandle(label: id, purpose: enclavePurpose, publicKey: key.publicKey, blob: made?.blob ?? [])
    }

    private var giveUp: Phrase { "\(.forceDeletion, account)" }
}
