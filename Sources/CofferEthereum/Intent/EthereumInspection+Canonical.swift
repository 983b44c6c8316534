import CofferCrypto
import CofferEncoding

// Describes a request by what `canonicalMembers` gives, which leaves out a transaction's nonce, gas and fees.
extension EthereumInspection {
    /// The most words of data that are shown.
    private static let wordLimit: Int = 128

    /// Nil if the fields hold no Ethereum request. A call of one of `functions` is shown by its arguments.
    package init?(canonical fields: JSONFields, naming functions: [ABIFunction]) throws {
        guard fields["from"] != nil else { return nil }
        let signer = try fields.required("from").address()
        if let transaction = fields["transaction"] {
            self.init(unpriced: try EthereumTransaction(canonical: transaction, from: signer))
            // The rows `to` and `amount` are the transaction's own: the token's contract, and no coin.
            if case .tokenTransfer(_, let recipient, let amount) = intent.action {
                add("token recipient", recipient.description)
                add("token amount", "\(amount) units")
            }
            if !describeArguments(of: intent, label: "", among: functions) { addWords(of: intent.data) }
            return
        }
        if let source = fields["typedData"] {
            let data = try EthereumTypedData(json: source)
            guard try data.digest == fields.required("digest").word() else {
                throw source.reject("does not have the digest that would be signed", hint: "approve nothing of this")
            }
            self.init(data)
            for (number, call) in zip(1..., intent.typed?.calls ?? []) {
                describeArguments(of: call, label: "call \(number) ", among: functions)
            }
        } else if let authorization = fields["authorization"] {
            self.init(try EthereumAuthorization(json: authorization))
        } else if let message = fields["message"] {
            self.init(EthereumMessage(bytes: try message.hex()))
        } else {
            self.init(intent: EthereumIntent(action: .digest, from: nil))
            summary = "Sign bytes that Coffer cannot read."
            add("digest", try fields.required("digest").word().bytes.prefixedHex)
            warnings.append("the digest may be that of any transaction of this key")
        }
        add("signer", signer.description)
    }

    /// Returns whether the call is of one of the functions, in its canonical encoding.
    @discardableResult
    private mutating func describeArguments(of call: EthereumIntent, label: String, among functions: [ABIFunction])
        -> Bool
    {
        guard case .call(_, let selector) = call.action else { return call.action != .deploy }
        guard let function = functions.first(where: { $0.selector == selector }),
            let arguments = try? function.arguments(in: call.data)
        else { return false }
        let rows = Self.rows(of: arguments.value, as: .tuple(function.parameters), label: label + function.name)
        for row in rows.prefix(Self.rowLimit) { add(row.label, row.text) }
        if rows.count > Self.rowLimit { warnings.append("only the first \(Self.rowLimit) arguments are shown") }
        return true
    }

    private static func rows(of value: ABIValue, as type: ABIType, label: String) -> [(label: String, text: String)] {
        switch (value, type) {
        case (.array(let values), .tuple(let members)):
            zip(values, members).enumerated().flatMap { place, pair in
                rows(of: pair.0, as: pair.1.type, label: "\(label).\(pair.1.name ?? String(place))")
            }
        case (.array(let values), .array(let element, _)) where !values.isEmpty:
            values.enumerated().flatMap { rows(of: $1, as: element, label: "\(label)[\($0)]") }
        case (.string(let text), _): [(label, abridged(text))]
        case (.bytes(let bytes), _): [(label, abridged(bytes))]
        default: [(label, value.written.string ?? value.written.description)]
        }
    }

    /// Shows data as a contract reads it: a selector if it has one, and then words.
    private mutating func addWords(of data: [UInt8]) {
        let start = intent.action == .deploy ? 0 : min(4, data.count)
        let offsets = stride(from: start, to: data.count, by: 32)
        if start > 0 { add("data", Array(data[..<start]).prefixedHex) }
        for offset in offsets.prefix(Self.wordLimit) { add("data", Array(data[offset...].prefix(32)).hex) }
        if data.count > start + 32 * Self.wordLimit {
            warnings.append("only the first \(start + 32 * Self.wordLimit) of \(data.count) bytes of data are shown")
        }
    }
}

extension EthereumTransaction {
    /// The nonce, the gas and the fees are placeholders.
    fileprivate init(canonical field: JSONField, from signer: EthereumAddress) throws {
        var json = JSON.object(try field.object().members)
        (json["from"], json["nonce"], json["gas"]) = (.address(signer), 0, 21_000)
        (json["maxFeePerGas"], json["maxPriorityFeePerGas"]) = (1, 1)
        if json["blobVersionedHashes"] != nil { json["maxFeePerBlobGas"] = 1 }
        try self.init(json: JSONField(json, path: field.path))
    }
}
