import CofferCrypto
import CofferEncoding

/// The four bytes at the start of a call's data, which choose the contract's function.
package struct EthereumSelector: Hashable, Sendable, CustomStringConvertible {
    private let value: UInt32

    package static let erc20Transfer: EthereumSelector = EthereumSelector(hashing: "transfer(address,uint256)")

    init(hashing signature: String) {
        value = UInt32(bigEndianBytes: Keccak256.hash(Array(signature.utf8)).bytes[..<4])
    }

    package init?(data: [UInt8]) {
        guard data.count >= 4 else { return nil }
        value = UInt32(bigEndianBytes: data[..<4])
    }

    /// The four bytes, to which a call's arguments are appended.
    package var bytes: [UInt8] { value.bigEndianBytes }

    /// Eight hex digits, after `0x`.
    package var description: String { bytes.prefixedHex }

    /// Whether a token standard uses this selector for a transfer or an approval. The arguments are not considered,
    /// because contracts accept data that is too long, and old ones accept data that is too short.
    package var movesTokens: Bool { TokenCall.functions[self] != nil }
}
