import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets

// Each use of a named key is journalled before its result is returned.
extension NamedKeyManager {
    /// Signs a SHA-256 digest. The signature is verified before it is returned.
    package func sign(_ digest: Digest32, withNamedKey name: String) throws -> P256Signature {
        try requireUnreserved(name)
        let entry = JournalDraft(
            .p256Sign, outcome: .signed, keyName: name, by: .operator, details: ["hash": .string(digest.description)])
        return try sign(digest, withNamedKey: name, recording: entry)
    }

    func sign(_ digest: Digest32, withNamedKey name: String, recording entry: JournalDraft) throws -> P256Signature {
        let (key, open) = try namedKey(name, for: .sign)
        let signature = try open().sign(digest)
        guard try key.publicKey.isValid(signature, of: digest) else {
            throw CofferError(
                .failed, "the enclave's signature failed its verification, and was thrown away",
                hint: "check the device")
        }
        try journal.append([entry])
        return signature
    }

    /// Decrypts what `SecKeyCreateEncryptedData` or `NISTPublicKey.encrypt` made for a named key.
    package func decrypt(
        _ ciphertext: [UInt8], withNamedKey name: String, using algorithm: ECIESAlgorithm = .cofactorVariableIV
    ) throws -> [UInt8] {
        try decrypting(with: name) { try algorithm.decrypt(ciphertext, on: .p256, agree: $0) }
    }

    /// Decrypts a key file into secret memory, to hand to `importKey`. Either IV form is taken, and so are the 32
    /// bare bytes of a key.
    package func decryptKeyFile(_ ciphertext: [UInt8], withNamedKey name: String) throws -> SecretBytes {
        try SizeLimit.keyFile.check(ciphertext.count - ECIESAlgorithm.overhead(on: .p256))
        let file = try decrypting(with: name) { agree in
            var agreed: SecretBytes?
            func open(_ algorithm: ECIESAlgorithm) throws -> SecretBytes {
                try algorithm.decryptSecret(ciphertext, on: .p256) { ephemeral in
                    let secret = try agreed ?? agree(ephemeral)
                    agreed = secret
                    return secret
                }
            }
            do {
                return try open(.cofactorVariableIV)
            } catch let error as CofferError where error.code == .badInput {
                return try open(.cofactorLegacy)
            }
        }
        return try file.withBytes { bytes in
            guard bytes.count == 32, !bytes.allSatisfy({ $0 >= 0x20 && $0 < 0x7F || $0.isASCIISpace }) else {
                return file
            }
            return try SecretBytes(count: 64) { Hex.encode(bytes, into: $0) }
        }
    }

    private func decrypting<Value>(with name: String, _ body: (ECIESAlgorithm.Agreement) throws -> Value) throws
        -> Value
    {
        let open = try namedKey(name, for: .decrypt).open
        let plaintext = try body { try open().agree(with: $0) }
        try journal.append([JournalDraft(.p256Decrypt, keyName: name, by: .operator)])
        return plaintext
    }
}
