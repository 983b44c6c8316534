import CofferEncoding

/// What an owner's signature of a `SafeTx` lets a Safe do.
package struct SafeTransaction: Hashable, Sendable {
    /// Something that a Safe would do besides making plain calls.
    package enum Hazard: Hashable, Sendable, CustomStringConvertible {
        /// Other code runs as the Safe itself.
        case delegatecall(to: EthereumAddress)
        /// The batch is not a list of plain calls that can be read.
        case unreadableBatch
        case refund

        package var description: String {
            switch self {
            case .delegatecall(let code): "a delegatecall gives the code at \(code) full control of the Safe"
            case .unreadableBatch:
                "the delegatecall to MultiSendCallOnly is not a canonical batch of 1 to \(SafeTransaction.callLimit) calls"
            case .refund: "the gasPrice is above 0, so the Safe pays a refund that none of its calls shows"
            }
        }
    }

    package let safe: EthereumAddress
    package let nonce: UInt256
    /// What the Safe would call, in order. It is empty if a delegatecall hides that.
    package private(set) var calls: [EthereumIntent] = []
    package private(set) var hazards: [Hazard] = []

    /// The most calls in one batch.
    package static let callLimit: Int = 500

    /// Fails unless the message has the type of Safe 1.0.0 and later.
    init?(_ content: TypedContent, safe: EthereumAddress?, chainID: UInt256) {
        guard let safe, content.hasType(Self.type), case .address(let to) = content["to"],
            case .uint(let value) = content["value"], case .bytes(let data) = content["data"],
            case .uint(let nonce) = content["nonce"]
        else { return nil }
        (self.safe, self.nonce) = (safe, nonce)
        func intent(_ call: Call) -> EthereumIntent {
            EthereumIntent(
                from: safe, to: call.to, value: .wei(call.value), data: call.data, chainID: chainID, via: .safe(safe))
        }
        if content["operation"] == .uint(.zero) {
            calls = [intent((to, value, data))]
        } else if content["operation"] != .uint(1) || !Self.multiSendCallOnly.contains(to) {
            hazards = [.delegatecall(to: to)]
        } else if value == .zero, let batch = Self.batch(in: data) {
            calls = batch.map { intent(($0.to.isZero && to == Self.readsZeroAsSafe ? safe : $0.to, $0.value, $0.data)) }
        } else {
            hazards = [.unreadableBatch]
        }
        if content["gasPrice"] != .uint(.zero) { hazards.append(.refund) }
    }

    private typealias Call = (to: EthereumAddress, value: UInt256, data: [UInt8])

    /// `multiSend(bytes)` packs each call as its operation (1 byte), target (20), value (32), length (32) and data.
    private static func batch(in data: [UInt8]) -> [Call]? {
        guard case .array(let arguments) = try? multiSend?.arguments(in: data).value,
            case .bytes(let packed) = arguments.first
        else { return nil }
        var (rest, calls) = (packed[...], [Call]())
        while !rest.isEmpty {
            guard calls.count < callLimit, rest.count >= 85, rest.first == 0,
                let to = EthereumAddress(exactly: rest.dropFirst().prefix(20)),
                let value = UInt256(bigEndian: rest.dropFirst(21).prefix(32)),
                let length = UInt256(bigEndian: rest.dropFirst(53).prefix(32))?.uint64, length <= rest.count - 85
            else { return nil }
            calls.append((to, value, Array(rest.dropFirst(85).prefix(Int(length)))))
            rest = rest.dropFirst(85 + Int(length))
        }
        return calls.isEmpty ? nil : calls
    }

    private static let type: String =
        "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,"
        + "uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"

    private static let multiSend: ABIFunction? = try? ABIFunction(signature: "multiSend(bytes)")

    /// In the batches of version 1.5.0, the zero address stands for the Safe.
    private static let readsZeroAsSafe: EthereumAddress? = try? EthereumAddress(
        parsing: "0xA83c336B20401Af773B6219BA5027174338D1836")

    /// The published deployments: two of version 1.3.0, and those of 1.4.1 and 1.5.0.
    private static let multiSendCallOnly: [EthereumAddress?] =
        [
            "0x40A2aCCbd92BCA938b02010E17A5b8929b49130D", "0xA1dabEF33b3B82c7814B6D82A79e50F4AC44102B",
            "0x9641d764fc13c8B624c04430C7356C1C7C8102e2",
        ].map { try? EthereumAddress(parsing: $0) } + [readsZeroAsSafe]
}
