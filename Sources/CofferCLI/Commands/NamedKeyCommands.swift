import Coffer
import CofferSystem

extension Command {
    private static let name: Parameter = .argument("NAME", "The P-256 key")
    private static let purpose: Parameter = .option(
        "--for", "PURPOSE", "The one thing that the key will do", choices: NamedKey.Purpose.allCases.map(\.rawValue))
    private static let publicKey: Parameter = .option("--public-key", "PEM", "A file that holds the public key")
    private static let signature: Parameter = .option("--signature", "DERFILE", "A file that holds the signature")
    private static let digest: Parameter = .flag("--digest", "FILE is the 32 bytes of a SHA-256 digest")
    private static let raw: Parameter = .flag("--raw", "The signature is r and a low s, 32 bytes each, and not DER")
    private static let legacy: Parameter = .flag("--legacy", "Use Apple's older algorithm, whose IV is zero")

    static let p256New: Command = Command(
        "p256 new", summary: "Make a P-256 key in the enclave",
        details: "It is never imported or exported. One in hardware is in no backup, and is lost with the device.",
        parameters: [name, purpose.required], example: "coffer p256 new device --for sign"
    ) { call in
        let purpose = try JSONField(.string(call.value(purpose))).choice(NamedKey.Purpose.self)
        let key = try call.wallet().makeNamedKey(call.value(name), for: purpose)
        call.output.print(key.publicKey.pem.trimmed, json: key.json)
    }

    static let p256List: Command = Command("p256 list", summary: "List the P-256 keys", example: "coffer p256 list") {
        call in
        let keys = try call.wallet().vault.namedKeys.namedKeys()
        try call.output.list(["NAME", "FOR", "ENCLAVE", "PUBLIC KEY"]) { listing in
            for key in keys {
                try listing.add(
                    [key.name, key.purpose.rawValue, key.enclave.kind.rawValue, key.publicKey.compressed.hex],
                    json: key.json)
            }
        }
    }

    static let p256Public: Command = Command(
        "p256 public", summary: "Print a P-256 key's public half as PEM",
        details: """
            With --json it is also given in X9.63 and compressed form. A key that its device has lost exits 5, so that
            nobody encrypts to it; `coffer p256 list --json` still has it, for old signatures.
            """,
        parameters: [name], example: "coffer p256 public device > device.pem"
    ) { call in
        let wallet = try call.wallet()
        let key = try wallet.namedKey(call.value(name))
        switch try wallet.availability(ofNamedKey: key.name) {
        case .available: break
        case .outOfReach(let error): call.output.warn(error.inCommandWords.description)
        case .lost(let error): throw error
        }
        call.output.print(key.publicKey.pem.trimmed, json: key.json)
    }

    private static let pinFile: Parameter = .option("--pin-file", "FILE", "A file that holds the token's PIN")

    static let p256Attach: Command = Command(
        "p256 attach", summary: "Give the PIN or new spec of a P-256 key's device",
        details: """
            For a TPM or token that the wallet is not on. It serves every P-256 key in that device. A token's PIN is
            asked for unless a file has it, and is kept sealed on this machine.
            """,
        parameters: [name, .enclave.described(as: "The device (default: where the key was made)"), pinFile],
        example: "coffer p256 attach device --pin-file pin"
    ) { call in
        let (name, spec) = (try call.value(name), try call.parsed(.enclave, by: EnclaveSpec.init))
        try call.wallet().vault.namedKeys.attachNamedKey(
            name, in: spec, pin: call.passphrase(inFile: pinFile) ?? .typedPIN)
        call.output.print("Attached the device of \(name)", json: ["name": .string(name), "state": "attached"])
    }

    private static let force: Parameter = .flag("--force", "Forget the key even if its device cannot destroy it")

    static let p256Delete: Command = Command(
        "p256 delete", summary: "Destroy a P-256 key", details: "What was encrypted to it can no longer be read.",
        parameters: [name, .confirm.required, force], example: "coffer p256 delete device --confirm device"
    ) { call in
        let (name, wallet) = try (call.confirmed(name), call.wallet())
        try wallet.engine.authorizeChange(JournalAction.p256Delete.granting(["key": .string(name)]), as: .operator)
        guard let remark = try wallet.vault.namedKeys.deleteNamedKey(name, force: call.has(force)) else {
            return call.output.print("Deleted \(name)", json: ["name": .string(name), "state": "deleted"])
        }
        call.output.print("Forgot \(name), without destroying it", json: ["name": .string(name), "state": "forgotten"])
        call.output.warn(remark)
    }

    static let p256Sign: Command = Command(
        "p256 sign", summary: "Sign with a P-256 key, by ECDSA over SHA-256",
        parameters: [name, .input("The message"), digest, raw],
        example: "coffer p256 sign device report.pdf > report.sig"
    ) { call in
        let digest = try digest(of: call)
        let signature = try call.wallet().sign(digest, withNamedKey: call.value(name))
        call.output.print(bytes: call.has(raw) ? signature.raw : signature.der, named: "signature")
    }

    static let p256Verify: Command = Command(
        "p256 verify", summary: "Check a P-256 signature",
        details: "Needs no wallet. Exits 1 if the signature does not match.",
        parameters: [.input("The message"), publicKey.required, signature.required, digest, raw],
        example: "coffer p256 verify report.pdf --public-key device.pem --signature report.sig"
    ) { call in
        let key = try publicKey(of: call)
        let bytes = try File(path: call.value(signature)).readAll(limit: .keyFile)
        guard
            try key.isValid(call.has(raw) ? P256Signature(raw: bytes) : P256Signature(der: bytes), of: digest(of: call))
        else {
            throw CofferError(
                .failed, "the signature does not match",
                hint: "check the public key, and that no byte of the message differs")
        }
        call.output.print("The signature is valid", json: ["valid": true])
    }

    static let p256Encrypt: Command = Command(
        "p256 encrypt", summary: "Encrypt to a public key with Apple's ECIES",
        details: "Needs no wallet. The key may be on P-256, P-384 or P-521.",
        parameters: [.input("The plaintext"), publicKey.required, legacy],
        example: "coffer p256 encrypt note.txt --public-key phone.pem > note.bin"
    ) { call in
        let key = try publicKey(of: call)
        call.output.print(
            bytes: try key.encrypt(call.input().readAll(limit: .message), using: algorithm(of: call)),
            named: "ciphertext")
    }

    static let p256Decrypt: Command = Command(
        "p256 decrypt", summary: "Decrypt Apple's ECIES with a P-256 key",
        parameters: [name, .input("The ciphertext"), legacy],
        example: "coffer p256 decrypt inbox note.bin"
    ) { call in
        let ciphertext = try call.input().readAll(limit: .encryptedMessage)
        let plaintext = try call.wallet().decrypt(
            ciphertext, withNamedKey: call.value(name), using: algorithm(of: call))
        call.output.print(bytes: plaintext, named: "plaintext")
    }

    private static func digest(of call: Invocation) throws -> Digest32 {
        let bytes = try call.input().readAll(limit: .message)
        return call.has(digest) ? try Digest32(bytes: bytes) : SHA256.hash(bytes)
    }

    private static func publicKey(of call: Invocation) throws -> NISTPublicKey {
        try locating(publicKey.name) {
            try NISTPublicKey(pem: SavedText.string(File(path: call.value(publicKey)).readAll(limit: .keyFile)))
        }
    }

    private static func algorithm(of call: Invocation) -> ECIESAlgorithm {
        call.has(legacy) ? .cofactorLegacy : .cofactorVariableIV
    }
}
