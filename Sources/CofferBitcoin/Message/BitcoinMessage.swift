import CofferCrypto
import CofferEncoding

/// A message, whose signature proves control of an address and can never spend from it.
public struct BitcoinMessage: Hashable, Sendable {
    /// The exact bytes that are signed.
    public let bytes: [UInt8]
    /// Whether a `p2wpkh` address signs by BIP-137, which Electrum and Trezor check, in place of BIP-322.
    public let usesBIP137: Bool

    /// A message of any bytes.
    public init(bytes: [UInt8], usesBIP137: Bool = false) {
        (self.bytes, self.usesBIP137) = (bytes, usesBIP137)
    }

    /// A message of text, in UTF-8.
    public init(_ text: String, usesBIP137: Bool = false) {
        self.init(bytes: Array(text.utf8), usesBIP137: usesBIP137)
    }

    /// Throws `failed` unless `signature`, in BIP-322's simple form or BIP-137's, is `address`'s for this message.
    ///
    /// A signature that is malformed, or is for a script that only a node could run, is `badInput`.
    public func verify(_ signature: String, by address: BitcoinAddress) throws {
        guard try !address.hasSigned(bytes, signature: signature) else { return }
        let isLineEndExtra =
            try bytes.last == 0x0A
            && address.hasSigned(bytes.dropLast(bytes.dropLast().last == 0x0D ? 2 : 1), signature: signature)
        throw CofferError(
            .failed, "the signature is not \(address)'s for this message",
            hint: isLineEndExtra
                ? "it is valid for the message without its final line end; use printf, not echo"
                : "check the address, and that the message has the very same bytes")
    }
}

/// A message's signature, with the address that it is checked against.
public struct BitcoinMessageSignature: Hashable, Sendable, CustomStringConvertible {
    /// The address that signed.
    public let address: BitcoinAddress
    /// The signature as other wallets take it: Base64, after `smp` if it is BIP-322's.
    public let description: String

    package init(_ text: String, by address: BitcoinAddress) {
        self.address = address
        description = text
    }
}

extension BitcoinAddress {
    func hasSigned(_ message: [UInt8], signature: String) throws -> Bool {
        try SizeLimit.message.check(message.count)
        let text = Array(signature.utf8).withoutSpaces
        guard !text.starts(with: "ful".utf8), !text.starts(with: "pof".utf8) else {
            throw CofferError(
                .badInput, "the signature is a full BIP-322 signature or a proof of funds, which only a node can judge",
                hint: "ask for a simple signature, which begins with smp")
        }
        // Early versions of BIP-322 had no prefixes, so a signature without one is read as the simple form.
        let isMarked = text.starts(with: BIP322.prefix.utf8)
        guard let bytes = text.dropFirst(isMarked ? 3 : 0).withUnsafeBytes(Base64.decode), !bytes.isEmpty else {
            throw CofferError(.badInput, "the signature is empty or not Base64", hint: "copy the whole signature")
        }
        if !isMarked, bytes.count == 65, BIP137.headers.contains(bytes[0]) {
            return try BIP137.isValid(bytes, of: message, for: Script(script))
        }
        let witness = try locating("the signature") { try ByteReader.whole(bytes[...]) { try $0.witness() } }
        return try BIP322(message, script: Script(script)).isSolved(by: witness)
    }
}
