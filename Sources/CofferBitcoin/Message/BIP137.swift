import CofferCrypto
import CofferEncoding

/// BIP-137: a recoverable signature after a header, which tells the recovery id and the kind of address.
enum BIP137 {
    static let uncompressed: UInt8 = 27
    static let compressed: UInt8 = 31
    static let nested: UInt8 = 35
    static let native: UInt8 = 39
    static let headers: ClosedRange<UInt8> = 27...42

    static func digest(of message: [UInt8]) -> Digest32 {
        var hasher = SHA256()
        hasher.update(.written { $0.append(sized: "Bitcoin Signed Message:\n".utf8) })
        hasher.update(.written { $0.append(compactSize: message.count) })
        return SHA256.hash(hasher.finalized(after: message).bytes)
    }

    static func encode(_ signature: Signature, header: UInt8) -> String {
        ([header + signature.recoveryID] + signature.bytes).base64
    }

    /// Electrum and similar wallets use the P2PKH header for every compressed key, so the address type is taken from
    /// the address and not from the header.
    static func isValid(_ bytes: [UInt8], of message: [UInt8], for script: Script) throws -> Bool {
        let isCompressed = bytes[0] >= compressed
        let signature = Signature(bytes: Array(bytes[1...]), recoveryID: (bytes[0] - uncompressed) % 4)
        guard let key = signature?.signer(of: digest(of: message)), let type = BitcoinAddressType(shapeOf: script),
            type == .p2pkh || (isCompressed && type != .p2tr)
        else { return false }
        return try type.script(for: key, isCompressed: isCompressed) == script
    }
}
