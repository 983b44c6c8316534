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

    /// Whether a token standard or a Safe uses this selector to move or approve funds. The arguments are not considered,
    /// because contracts accept data that is too long, and old ones accept data that is too short.
    package var movesFunds: Bool { TokenCall.functions[self] != nil || Self.withdrawals.contains(self) }

    /// How funds leave a Safe or a vault of ERC-4626 on the sender's word alone. A Safe takes the sender of
    /// `execTransaction` as one of the owners that have signed.
    private static let withdrawals: Set<EthereumSelector> = Set(
        [
            "approveHash(bytes32)",
            "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)",
            "execTransactionFromModule(address,uint256,bytes,uint8)",
            "execTransactionFromModuleReturnData(address,uint256,bytes,uint8)",
            "withdraw(uint256,address,address)", "redeem(uint256,address,address)",
        ].map(EthereumSelector.init(hashing:)))
}
