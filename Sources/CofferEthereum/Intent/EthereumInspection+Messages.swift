import CofferCrypto
import CofferEncoding

extension EthereumInspection {
    /// Describes a personal message.
    public init(_ message: EthereumMessage) {
        self.init(of: message)
        summary = "Sign a personal message of \(message.bytes.count.counted("byte"))."
        if let text = String(validating: message.bytes, as: UTF8.self) {
            add("text", Self.abridged(text))
        } else {
            add("data", Self.abridged(message.bytes))
            if message.bytes.count == 32 { warnings.append("the message may be the hash of something not shown here") }
        }
        add("digest", message.digest.bytes.prefixedHex)
    }

    /// Describes typed data, member by member.
    public init(_ data: EthereumTypedData) {
        self.init(of: data)
        remark = data.remark
        let contract = data.verifyingContract.map { " for the contract \($0)" } ?? ""
        summary = "Sign typed data of the type \(data.primaryType)\(contract)."
        if let safe = intent.typed?.safe { describe(safe) }
        if let transfer = intent.typed?.calls.first, transfer.via == .eip3009 {
            add("effect", EthereumInspection(call: transfer).summary)
        }
        var rowsLeft = Self.rowLimit
        addRows(data.domain, label: "domain", rowsLeft: &rowsLeft)
        addRows(data.message, label: "message", rowsLeft: &rowsLeft)
        add("digest", data.digest.bytes.prefixedHex)
        if rowsLeft < 0 { warnings.append("only the first \(Self.rowLimit) values are shown") }
        if data.isPermit {
            warnings.append(
                "this is a permit: whoever holds the signature can move tokens, with no transaction of yours")
            if data.isUnlimitedPermit { warnings.append("unlimited approval: the permit has no real cap") }
        }
        if let burn = intent.burn { warnings.append(burn.description) }
        if data.hasUnreadChainID {
            warnings.append("the domain's chainId is not an unsigned integer, so only its contract knows the chain")
        } else if intent.chainID == nil {
            warnings.append("there is no chain id, so the signature may hold on every chain")
        }
    }

    private mutating func describe(_ transaction: SafeTransaction) {
        let (safe, calls) = (transaction.safe, transaction.calls)
        summary = "Have the Safe \(safe) make \(calls.isEmpty ? "a delegatecall" : calls.count.counted("call"))."
        warnings += transaction.hazards.map(\.description)
        for (number, call) in zip(1..., calls) {
            let inspection = EthereumInspection(call: call)
            add("call \(number)", inspection.summary)
            warnings += inspection.warnings.map { "call \(number): \($0)" }
            if case .call(safe, _) = call.action {
                warnings.append("call \(number) goes to the Safe itself, and can change its owners or modules")
            }
        }
    }

    /// Describes an authorization.
    public init(_ authorization: EthereumAuthorization) {
        self.init(authorization, by: nil)
    }

    init(_ signed: EthereumSignedAuthorization) {
        self.init(signed.authorization, by: signed.signer)
        if intent.from == nil { warnings.append("the signature is invalid") }
    }

    private init(_ authorization: EthereumAuthorization, by signer: EthereumAddress?) {
        self.init(of: authorization, from: signer)
        let delegate = authorization.delegate
        summary = delegate.isZero ? "End the account's delegation." : "Delegate the account to the code at \(delegate)."
        add("delegate", delegate.description)
        add("nonce", String(authorization.nonce))
        warn(of: authorization, by: "the account")
    }

    mutating func warn(of authorization: EthereumAuthorization, by account: String) {
        if !authorization.delegate.isZero {
            warnings.append("delegation: the code at \(authorization.delegate) gets full control of \(account)")
        }
        if authorization.chainID == .zero {
            warnings.append("the delegation has no chain id, so it holds on every chain")
        }
    }

    private static let textLimit: Int = 2000

    /// Adds a row for each value. `rowsLeft` ends below zero if some values were left out.
    private mutating func addRows(_ value: JSON, label: String, rowsLeft: inout Int) {
        switch value {
        case .object(let members) where !members.isEmpty:
            for member in members where rowsLeft >= 0 {
                addRows(member.value, label: "\(label).\(member.name)", rowsLeft: &rowsLeft)
            }
        case .array(let elements) where !elements.isEmpty:
            for (index, element) in elements.enumerated() where rowsLeft >= 0 {
                addRows(element, label: "\(label)[\(index)]", rowsLeft: &rowsLeft)
            }
        default:
            rowsLeft -= 1
            if rowsLeft >= 0 { add(label, value.string.map(Self.abridged) ?? value.description) }
        }
    }

    static func abridged(_ text: String) -> String {
        let start = String(String.UnicodeScalarView(text.unicodeScalars.prefix(textLimit)))
        let hidden = text.utf8.count - start.utf8.count
        return "\"\(start)\"" + (hidden == 0 ? "" : " and \(hidden.counted("more byte"))")
    }
}
