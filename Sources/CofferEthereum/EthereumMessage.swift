import CofferCrypto
import CofferEncoding

/// A personal message of EIP-191, as `personal_sign` and `eth_sign` take it. Its prefix keeps it from being a
/// transaction.
public struct EthereumMessage: Hashable, Sendable {
    /// The exact bytes that are signed, less the prefix.
    public let bytes: [UInt8]

    /// A message of any bytes.
    public init(bytes: [UInt8]) {
        self.bytes = bytes
    }

    /// A message of text, in UTF-8. Text that looks like hex stays text.
    public init(_ text: String) {
        self.init(bytes: Array(text.utf8))
    }

    /// The size limit of a message in hex, which allows two digits for each byte and some line ends.
    package static let hexLimit: SizeLimit = SizeLimit(
        "a message in hex", mebibytes: 2 * SizeLimit.message.mebibytes + 8)

    /// Reads a message from the contents of a file in hex.
    package init(parsingHex saved: [UInt8]) throws {
        // The text may be very long, so it is not copied just to drop a byte order mark.
        let (encoding, markCount) = saved.withUnsafeBytes(SavedText.encoding)
        let text = encoding == .utf8 ? saved[markCount...] : try SavedText.utf8(saved)[...]
        guard let bytes = Hex.decode(spaced: text) else {
            throw CofferError(
                .badInput, "the message is not hex", advice: "write two hex digits for each byte, or \(.signText)")
        }
        try SizeLimit.message.check(bytes.count)
        self.init(bytes: bytes)
    }

    /// The hash that is signed.
    package var digest: Digest32 { Keccak256.hash("\u{19}Ethereum Signed Message:\n\(bytes.count)".utf8 + bytes) }

    /// Whether the account at `address` made `signature` of this message.
    package func isSigned(by address: EthereumAddress, with signature: EthereumSignature) -> Bool {
        signature.signer(of: digest) == address
    }

    /// Throws `failed` unless the account at `address` made `signature` of this message.
    public func verify(_ signature: EthereumSignature, by address: EthereumAddress) throws {
        guard !isSigned(by: address, with: signature) else { return }
        let lineEnd = bytes.suffix(2).reversed().prefix { $0 == 0x0A || $0 == 0x0D }.count
        let isOfShorter =
            lineEnd > 0 && EthereumMessage(bytes: bytes.dropLast(lineEnd)).isSigned(by: address, with: signature)
        throw CofferError(
            .failed, "the signature does not match this message and \(address)",
            hint: isOfShorter
                ? "it does match the message without its final line end, which echo and editors add"
                : "check the address, and that the message is the same to the byte")
    }
}

extension EthereumMessage: EthereumSignable {
    package typealias Signed = EthereumSignature

    package static let journalAction: String = "eth.sign-message"

    package func intent(from signer: EthereumAddress?) -> EthereumIntent {
        EthereumIntent(action: .message, from: signer, data: bytes)
    }
}
