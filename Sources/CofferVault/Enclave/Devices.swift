import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets

/// The result of a search for an enclave key.
enum KeyLocation {
    case found(any Enclave)
    /// The device in which the key was made is reachable, and does not have it.
    case absent
    /// That device could not be reached or unlocked.
    case unknown(CofferError)
}

/// Finds keys in devices other than the wallet's own enclave, and in devices whose spec has changed since the key was
/// made.
struct Devices {
    let records: RecordStore

    /// Looks for the label in each device that this machine knows and that is of the same kind as `origin`. `open`
    /// connects to one device.
    func location(ofKey label: String, madeIn origin: EnclaveSpec, open: (EnclaveSpec) throws -> any Enclave) throws
        -> KeyLocation
    {
        let machine = try records.directory.machine()
        let known = [machine.current?.spec, origin].compactMap(\.self) + machine.attachedDevices.map(\.spec)
        var (asked, failure): (Set<EnclaveSpec>, CofferError?) = ([], nil)
        for spec in origin.keepsKeys ? known : [origin] where spec.kind == origin.kind && asked.insert(spec).inserted {
            do {
                let enclave = try open(spec)
                if try enclave.holdsKey(label: label) { return .found(enclave) }
            } catch let error as CofferError {
                if error.isWrongPassphrase || spec == origin { failure = error }
            }
        }
        return failure.map(KeyLocation.unknown) ?? .absent
    }

    /// Logs in to a token other than the wallet's own enclave, with the PIN that this machine has stored. A token locks
    /// after a few wrong PINs, so a PIN that it rejects is forgotten.
    func openAttachedToken(_ spec: EnclaveSpec) throws -> any Enclave {
        let advice: Phrase = "\(.givePIN)"
        guard let device = try records.directory.machine().attachedDevices.first(where: { $0.spec == spec }),
            let pin = try device.sealedPIN.flatMap({ try pinKey().openSecret($0) })
        else { throw CofferError(.locked, "this machine has no PIN for the token \(spec)", advice: advice) }
        do {
            return try spec.open(passphrase: Passphrase(pin), cost: .low)
        } catch let error as CofferError where error.isWrongPassphrase {
            try records.directory.update { $0.attachedDevices.removeAll { $0 == device } }
            throw CofferError.wrongPassphrase(
                "the token \(spec) turned down the PIN that was kept for it, which is now forgotten", hint: advice)
        }
    }

    /// Remembers a device. `pin` is read only for a token, which must have accepted it.
    func attach(_ spec: EnclaveSpec, pin: Passphrase) throws {
        let device = AttachedDevice(spec: spec, sealedPIN: spec.kind == .pkcs11 ? try pinKey().seal(pin.read()) : nil)
        try records.directory.update { $0.attachedDevices = [device] + $0.attachedDevices.filter { $0.spec != spec } }
    }

    private func pinKey() throws -> SymmetricKey { try records.authentication.derivedKey(for: "token PIN") }
}
