import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferRecords

/// The JSON-RPC methods that the service answers itself.
enum Method: String, CaseIterable {
    case accounts = "eth_accounts"
    case chainID = "eth_chainId"
    case signTransaction = "eth_signTransaction"
    case sendTransaction = "eth_sendTransaction"
    case sign = "eth_sign"
    case personalSign = "personal_sign"
    case signTypedData = "eth_signTypedData"
    case signTypedDataV4 = "eth_signTypedData_v4"
    case signAuthorization = "eth_signAuthorization"
    case clientVersion = "web3_clientVersion"
    case clefVersion = "account_version"
    case clefList = "account_list"
    case clefSignTransaction = "account_signTransaction"
    case clefSignData = "account_signData"
    case clefSignTypedData = "account_signTypedData"
    case clefRecover = "account_ecRecover"
}

/// What a call needs, once its parameters have been read.
enum Work {
    /// Submits a request to sign. `reply` gets the result as JSON and, if there is an idempotency key, the id of the
    /// request's record.
    typealias Signing =
        @Sendable (
            Service, Principal, IdempotencyKey?, _ reply: @escaping @Sendable (Result<JSON, any Error>, String?) -> Void
        ) -> Void

    case done(Result<JSON, any Error>)
    case sign(Signing)
    case listAccounts
    case passOn(Call)
    case send(EthereumDraft)
    /// A send that this signer cannot make, but that another machine may have made.
    case sendWithoutNode(Call)

    fileprivate static func answer(_ value: JSON) -> Work { .done(.success(value)) }
}

extension Service {
    /// The version of Clef's external API that these methods follow.
    private static let clefVersion: JSON = "6.1.0"

    /// Reads a call's parameters, and says what is to be done. It waits for nothing, and asks the engine nothing.
    func work(of method: Method, _ call: Call, asGeth: Bool) throws -> Work {
        switch method {
        case .accounts, .clefList: return .listAccounts
        case .clientVersion: return .answer("coffer/\(version)")
        case .clefVersion: return .answer(Self.clefVersion)
        case .chainID:
            guard let chainID else {
                throw CallFailure.unavailable(call.method, hint: "start `coffer serve` with --chain-id or --upstream")
            }
            return .answer(.quantity(chainID))
        case .signTransaction: return try signing(transaction: call.arguments("transaction")[0], asGeth: asGeth)
        case .clefSignTransaction:
            // The second parameter is ignored: Clef uses it only to describe the call to a person.
            return try signing(transaction: call.arguments("transaction", optional: "function")[0], asGeth: true)
        case .sendTransaction:
            guard upstream != nil else { return .sendWithoutNode(call) }
            return .send(try EthereumDraft(json: withChainID(call.arguments("transaction")[0])))
        case .sign:
            let arguments = try call.arguments("address", "message")
            return try signing(EthereumMessage(bytes: arguments[1].prefixedHex()), by: arguments[0])
        case .personalSign:
            let arguments = try call.arguments("message", "address", optional: "password")
            if let password = arguments.dropFirst(2).first, password.value != "" {
                throw password.reject("is not used", hint: "leave it out: the token says who asks")
            }
            return try signing(EthereumMessage(bytes: arguments[0].prefixedHex()), by: arguments[1])
        case .signTypedData, .signTypedDataV4, .clefSignTypedData:
            let arguments = try call.arguments("address", "typedData")
            let json = try locating("the typed data") { try arguments[1].value.string.map(JSON.init(parsing:)) }
            let data = try typedData(json ?? arguments[1].value, fromGo: method == .clefSignTypedData)
            return try signing(data, by: arguments[0])
        case .signAuthorization:
            let arguments = try call.arguments("address", "authorization")
            let authorization = try EthereumAuthorization(json: withChainID(arguments[1]))
            return signing(authorization, with: .address(try arguments[0].address())) { $0.json }
        case .clefSignData: return try signing(clefData: call.arguments("contentType", "address", "data"))
        case .clefRecover:
            let arguments = try call.arguments("message", "signature")
            let digest = EthereumMessage(bytes: try arguments[0].prefixedHex()).digest
            guard let signer = try arguments[1].parsed(by: EthereumSignature.init(parsing:)).signer(of: digest) else {
                throw arguments[1].reject("is no key's signature of this message", hint: "check that it is whole")
            }
            return .answer(.address(signer))
        }
    }

    private func signing(transaction field: JSONField, asGeth: Bool) throws -> Work {
        signing(try EthereumTransaction(json: withChainID(field)), with: .sender) { signed in
            asGeth ? ["raw": .prefixedHex(signed.bytes), "tx": signed.gethJSON] : .prefixedHex(signed.bytes)
        }
    }

    private func signing(clefData arguments: [JSONField]) throws -> Work {
        let type = try arguments[0].string().prefix { $0 != ";" }
        switch String(type).trimmed.lowercased() {
        case "text/plain": return try signing(EthereumMessage(bytes: arguments[2].prefixedHex()), by: arguments[1])
        case "data/typed":
            let json = try locating("the typed data") {
                try arguments[2].value.string == nil ? arguments[2].value : JSON(parsing: arguments[2].prefixedHex())
            }
            return try signing(typedData(json, fromGo: true), by: arguments[1])
        default: throw arguments[0].reject("is not one that Coffer signs", hint: "use text/plain or data/typed")
        }
    }

    private func signing<Payload: EthereumSignable>(_ payload: Payload, by address: JSONField) throws -> Work
    where Payload.Signed == EthereumSignature {
        signing(payload, with: .address(try address.address())) { .string($0.description) }
    }

    /// Every method that signs ends here. It builds the request, which a worker later hands to `Service.sign`.
    private func signing<Payload: EthereumSignable>(
        _ payload: Payload, with account: EthereumAccount, reply render: @escaping @Sendable (Payload.Signed) -> JSON
    ) -> Work {
        let request = EthereumRequest(payload, with: account, guards: .leftToPolicy(onlyChain: chainID))
        return .sign { service, principal, key, reply in
            service.sign(request, key: key, as: principal) { result, id in reply(result.map(render), id) }
        }
    }

    /// Returns the object with the service's chain id added if it names none. Errors name its fields without the
    /// parameter's own name before them.
    func withChainID(_ field: JSONField) -> JSONField {
        var json = field.value
        if let chainID, json["chainId"] ?? .null == .null { json["chainId"] = .quantity(chainID) }
        return JSONField(json)
    }

    /// Parses typed data. Go clients write an empty string for each domain member that is absent, so with `fromGo`
    /// those are dropped unless the domain's type declares them.
    private func typedData(_ json: JSON, fromGo: Bool) throws -> EthereumTypedData {
        var json = json
        if fromGo, case .object(let members) = json["domain"] {
            let declared = json["types"]?["EIP712Domain"]?.array?.compactMap { $0["name"]?.string } ?? []
            json["domain"] = .object(members.filter { $0.value != "" || declared.prefix(8).contains($0.name) })
        }
        return try EthereumTypedData(json: JSONField(json))
    }
}

extension JSONField {
    /// Reads hex that must begin with `0x`. Without the prefix, a message such as `beef` could be text or bytes.
    fileprivate func prefixedHex() throws -> [UInt8] {
        guard try string().hasPrefix("0x") else {
            throw reject("does not begin with 0x", hint: "send the bytes in hex, and text as its UTF-8")
        }
        return try hex()
    }
}
