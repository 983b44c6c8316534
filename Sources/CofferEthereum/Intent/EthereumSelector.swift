import CofferCrypto
import CofferEncoding

/// The four bytes at the start of a call's data, which choose the contract's function.
package struct EthereumSelector: Hashable, Sendable, CustomStringConvertible {
    private let value: UInt32

    package static let erc20Transfer: EthereumSelector = EthereumSelector(hashing: "transfer(address,uint256)")

    /// The selector of a function, from its signature: `transfer(address,uint256)`.
    ///
    /// A space, a parameter's name or a bare `uint` is `badInput`, since it would select another function.
    package init(signature: String) throws {
        let text = signature.utf8
        let isInName = { (byte: UInt8) in byte.isASCIILetter || byte.isASCIIDigit || "_$".utf8.contains(byte) }
        let parameters = text.drop(while: isInName)
        let types = parameters.split { "()[],".utf8.contains($0) }.map { String(decoding: $0, as: UTF8.self) }
        guard parameters.count < text.count, parameters.first == UInt8(ascii: "("), text.last == UInt8(ascii: ")"),
            text.count(where: { $0 == UInt8(ascii: "(") }) == text.count(where: { $0 == UInt8(ascii: ")") }),
            types.allSatisfy({ Schema.isAtom($0) || $0 == "function" || $0.utf8.allSatisfy(\.isASCIIDigit) })
        else {
            throw CofferError(
                .badInput, "\(signature.quoted) is not a function's signature",
                hint: "give only the name and the full types, with no spaces: transfer(address,uint256)")
        }
        self.init(hashing: signature)
    }

    init(hashing signature: String) {
        value = UInt32(bigEndianBytes: Keccak256.hash(Array(signature.utf8)).bytes[..<4])
    }

    init?(data: [UInt8]) {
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
