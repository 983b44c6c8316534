import CofferCrypto
import CofferEncoding

extension EthereumTransaction {
    /// Reads the object of `eth_signTransaction`, or an unsigned transaction as a hex string.
    package init(json: JSONField) throws {
        if case .string = json.value {
            try self.init(unsignedBytes: json.hex())
            return
        }
        guard json.value.array == nil else {
            throw json.reject("is an array", advice: "give one transaction, or \(.asBatch) one on each line")
        }
        let fields = try json.object(allowing: Self.fieldNames)
        let data = try fields.aliased("data", "input") { try $0.hex() } ?? []
        try self.init(
            chainID: fields["chainId"]?.quantity() ?? .zero, from: fields["from"]?.address(),
            nonce: fields.required("nonce").quantity64(), to: Self.recipient(fields["to"], hasData: !data.isEmpty),
            value: fields["value"]?.amount() ?? .zero, data: data,
            gas: fields.aliased("gas", "gasLimit") { try $0.quantity64() } ?? fields.required("gas").quantity64(),
            kind: Kind(fields))
        try checkUnsigned(fields)
    }

    private static let signatureNames: [String] = ["v", "r", "s", "yParity", "sig"]

    private static let fieldNames: [String] =
        [
            "chainId", "nonce", "to", "value", "gas", "from", "data", "type", "maxFeePerGas", "maxPriorityFeePerGas",
            "gasPrice", "input", "gasLimit", "accessList", "authorizationList", "maxFeePerBlobGas",
            "blobVersionedHashes", "blobs", "commitments", "proofs", "cellProofs", "hash",
        ] + signatureNames

    /// web3.py asks for a new contract with an empty `to`. An empty `to` with no code is refused, because it is more
    /// likely a transfer whose recipient was left out.
    private static func recipient(_ field: JSONField?, hasData: Bool) throws -> EthereumAddress? {
        guard let field else { return nil }
        return hasData && (field.value == "" || field.value == "0x") ? nil : try field.address()
    }

    /// Refuses a signed transaction. Signature fields of zero are allowed, because geth and ethers print them for an
    /// unsigned one, and so is the `hash` that geth computes with those zeros.
    private func checkUnsigned(_ fields: JSONFields) throws {
        for name in Self.signatureNames {
            guard let field = fields[name], (try? field.quantity()) != .zero else { continue }
            throw field.reject("belongs to a signature", hint: "give the transaction unsigned")
        }
        if let field = fields["hash"], try field.word() != Keccak256.hash(blankSignedBytes) {
            throw field.reject("is not the hash of these fields", hint: "leave it out")
        }
    }
}

extension EthereumTransaction.Kind {
    /// The fields that only some transaction types have. If no type is stated, the first of these fields that is
    /// present implies the lowest type in its range.
    private static let typedFields: [(name: String, types: ClosedRange<UInt8>)] = [
        ("authorizationList", 4...4), ("blobVersionedHashes", 3...3), ("maxFeePerBlobGas", 3...3), ("blobs", 3...3),
        ("commitments", 3...3), ("proofs", 3...3), ("cellProofs", 3...3), ("maxFeePerGas", 2...4),
        ("maxPriorityFeePerGas", 2...4), ("accessList", 1...4), ("gasPrice", 0...1),
    ]

    /// viem's names for the types, in their order.
    private static let typeNames: [JSON] = ["legacy", "eip2930", "eip1559", "eip4844", "eip7702"]

    fileprivate init(_ fields: JSONFields) throws {
        let type = try Self.type(of: fields)
        let accessList = try fields["accessList"]?.map(EthereumTransaction.Access.init(json:)) ?? []
        guard type >= 2 else {
            let price = try fields.required("gasPrice").amount()
            self = type == 0 ? .legacy(gasPrice: price) : .accessList(gasPrice: price, accessList: accessList)
            return
        }
        let fee = try fields.required("maxFeePerGas").amount()
        let tip = try fields.required("maxPriorityFeePerGas").amount()
        switch type {
        case 2: self = .dynamicFee(maxFee: fee, maxTip: tip, accessList: accessList)
        case 3: self = .blob(maxFee: fee, maxTip: tip, accessList: accessList, blobs: try EthereumBlobs(fields))
        default:
            let authorizations = try fields.required("authorizationList").map(EthereumSignedAuthorization.init(json:))
            self = .setCode(maxFee: fee, maxTip: tip, accessList: accessList, authorizations: authorizations)
        }
    }

    /// Returns the stated or implied type. Throws if a field is present that this type would leave unsigned.
    private static func type(of fields: JSONFields) throws -> UInt8 {
        var choice = try fields["type"].map { (name: "type", type: try statedType($0)) }
        for (name, types) in typedFields {
            guard let field = fields[name] else { continue }
            let (cause, type) = choice ?? (name, types.lowerBound)
            guard types.contains(type) else {
                throw field.reject(
                    "has no place in a type \(type) transaction, which \"\(cause)\" asks for",
                    hint: "drop one of the two: Coffer leaves no field out of what it signs")
            }
            choice = (cause, type)
        }
        guard let choice else {
            throw CofferError(
                .badInput, "the fee is missing",
                hint: "give \"maxFeePerGas\" and \"maxPriorityFeePerGas\", or \"gasPrice\"")
        }
        return choice.type
    }

    static func statedType(_ field: JSONField) throws -> UInt8 {
        let number = (try? field.quantity64()) ?? typeNames.firstIndex(of: field.value).map(UInt64.init)
        guard let number, number <= 4 else {
            throw field.reject("is not a type that Coffer knows", hint: "give a number from 0 to 4")
        }
        return UInt8(number)
    }
}

extension EthereumTransaction.Access {
    fileprivate init(json: JSONField) throws {
        let fields = try json.object(allowing: ["address", "storageKeys"])
        self.init(
            address: try fields.required("address").address(),
            storageKeys: try fields.required("storageKeys").map { try $0.word() })
    }
}

extension EthereumBlobs {
    fileprivate init(_ fields: JSONFields) throws {
        func list(_ field: JSONField) throws -> [[UInt8]] { try field.map { try $0.hex() } }
        let blobs = try fields["blobs"].map(list)
        let commitments = try fields["commitments"].map(list)
        let proofs = try fields.aliased("proofs", "cellProofs", reading: list)
        let sidecar =
            blobs == nil && commitments == nil && proofs == nil
            ? nil : try BlobSidecar(blobs: blobs ?? [], commitments: commitments ?? [], proofs: proofs ?? [])
        let implied = fields["blobVersionedHashes"] == nil ? sidecar?.hashes : nil
        try self.init(
            maxFee: fields.required("maxFeePerBlobGas").amount(),
            hashes: implied ?? fields.required("blobVersionedHashes").map { try $0.word() }, sidecar: sidecar)
    }
}
