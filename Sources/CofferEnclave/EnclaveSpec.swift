import CofferEncoding

/// Names an enclave: `software`, `tpm:TCTI`, an RFC 7512 `pkcs11:` URI, or `apple[:presence|biometry|background]`.
///
/// A spec never holds a secret, so it may be stored and shown.
public struct EnclaveSpec: Hashable, Sendable, CustomStringConvertible {
    package enum Kind: String, Sendable, CaseIterable {
        case software, tpm, pkcs11, apple
    }

    enum BackEnd: Hashable, Sendable {
        case software
        case tpm(TPMAddress)
        case pkcs11(PKCS11URI)
        case apple(AppleAccess)
    }

    let backEnd: BackEnd

    /// The enclave that needs no device: its keys are encrypted under the passphrase, with Argon2id.
    public static let software: EnclaveSpec = EnclaveSpec(backEnd: .software)

    private init(backEnd: BackEnd) {
        self.backEnd = backEnd
    }

    /// Parses a spec without contacting the device. Throws `usage` if it is malformed.
    public init(parsing text: String) throws {
        let spec = text.trimmed
        let scheme = String(decoding: spec.utf8.prefix { $0.isASCIILetter || $0.isASCIIDigit }, as: UTF8.self)
        let rest = spec.utf8.dropFirst(scheme.utf8.count)
        guard let kind = Kind(rawValue: scheme.lowercased()), rest.isEmpty || rest.first == UInt8(ascii: ":"),
            kind != .software || rest.isEmpty
        else {
            // The error shows only the scheme, because the rest may be a mistyped URI that holds a PIN.
            throw CofferError(
                .usage, "there is no enclave \((rest.isEmpty ? scheme : scheme + "…").quoted)",
                hint: "use software, tpm:device:/dev/tpmrm0, pkcs11:token=NAME?module-path=LIBRARY or apple")
        }
        let parameters = String(decoding: rest.dropFirst(), as: UTF8.self)
        guard parameters.utf8.count <= 4096, parameters.printable == parameters else {
            throw CofferError(
                .usage, "the enclave's spec is too long or has a control character", hint: "type it again on one line")
        }
        switch kind {
        case .software: backEnd = .software
        case .tpm: backEnd = .tpm(try TPMAddress(parsing: parameters))
        case .pkcs11: backEnd = .pkcs11(try PKCS11URI(parsing: parameters))
        case .apple: backEnd = .apple(try AppleAccess(parsing: parameters))
        }
    }

    /// The spec as it is typed, with any default filled in.
    public var description: String {
        switch backEnd {
        case .software: "software"
        case .tpm(let address): "tpm:\(address.tcti)"
        case .pkcs11(let uri): "pkcs11:\(uri.text)"
        case .apple(let access): "apple:\(access.rawValue)"
        }
    }

    package var kind: Kind {
        switch backEnd {
        case .software: .software
        case .tpm: .tpm
        case .pkcs11: .pkcs11
        case .apple: .apple
        }
    }

    /// Throws `refused` if the passphrase is too short to guard a new key here. A device limits the number of guesses,
    /// so a short PIN is safe in it.
    package func checkNewPassphrase(_ passphrase: Passphrase, cost: KDFCost) throws {
        guard kind == .software else { return }
        try cost.requireLongEnough(passphrase.read(), named: "the software enclave's passphrase")
    }

    /// Whether opening the enclave takes a passphrase.
    package var needsPassphrase: Bool { kind != .apple }

    /// Whether the device stores something for each key. Such a key must be destroyed: deleting its handle is not
    /// enough.
    package var keepsKeys: Bool { kind == .tpm || kind == .pkcs11 }
}
