import CofferCrypto
import CofferEncoding

/// An account's consent, under EIP-7702, to run another address's code as its own.
public struct EthereumAuthorization: Hashable, Sendable {
    /// The chain on which it holds. Zero means every chain.
    public let chainID: UInt256
    /// The contract whose code takes full control of the account. The zero address ends a delegation.
    public let delegate: EthereumAddress
    /// The account's nonce when it is applied: the transaction's nonce plus one, if the account sends it itself.
    public let nonce: UInt64

    /// Makes an authorization.
    public init(chainID: UInt256, delegate: EthereumAddress, nonce: UInt64) {
        self.chainID = chainID
        self.delegate = delegate
        self.nonce = nonce
    }

    /// Reads the JSON object `{"chainId", "address", "nonce"}`.
    public init(parsing json: [UInt8]) throws {
        try self.init(json: JSONField(JSON(parsing: json)))
    }

    package init(json: JSONField) throws {
        let fields = try json.object(allowing: Self.fieldNames)
        try self.init(fields, chainID: fields["chainId"]?.quantity() ?? .zero)
    }

    fileprivate init(_ fields: JSONFields, chainID: UInt256) throws {
        self.init(
            chainID: chainID,
            delegate: try fields.aliased("address", "contractAddress") { try $0.address() }
                ?? fields.required("address").address(),
            nonce: try fields.required("nonce").quantity64())
    }

    /// The hash that is signed.
    package var digest: Digest32 {
        var writer = RLPWriter(prefix: 0x05)
        writer.list(write)
        return Keccak256.hash(writer.output)
    }

    /// viem once called the delegate `contractAddress`, and still takes that name.
    fileprivate static let fieldNames: [String] = ["chainId", "address", "nonce", "contractAddress"]

    fileprivate func write(to writer: inout RLPWriter) {
        writer.append(chainID)
        writer.append(delegate)
        writer.append(nonce)
    }
}

extension EthereumAuthorization: EthereumSignable {
    package static let journalAction: String = "eth.sign-authorization"

    package func intent(from signer: EthereumAddress?) -> EthereumIntent {
        EthereumIntent(action: .authorization(delegate: delegate), from: signer, chainID: chainID, nonce: nonce)
    }

    package func signed(with signature: EthereumSignature, by signer: EthereumAddress) -> EthereumSignedAuthorization {
        EthereumSignedAuthorization(self, signature: signature)
    }
}

/// An authorization with its signature, ready for a set-code transaction.
public struct EthereumSignedAuthorization: Hashable, Sendable {
    /// What was signed.
    public let authorization: EthereumAuthorization
    /// The signature of the account that delegates.
    public let signature: EthereumSignature

    /// Joins an authorization to a signature that was made elsewhere.
    public init(_ authorization: EthereumAuthorization, signature: EthereumSignature) {
        self.authorization = authorization
        self.signature = signature
    }

    /// The account that delegates, or nil if the signature is invalid. Nodes skip an invalid authorization.
    package var signer: EthereumAddress? { signature.canonicalSigner(of: authorization.digest) }
}

extension EthereumSignedAuthorization {
    /// Reads the flat object of JSON-RPC, or ethers' own, which keeps the signature in an object of its own.
    init(json: JSONField) throws {
        let parts = ["yParity", "v", "r", "s"]
        let nested = try json.object()["signature"]?.object(allowing: parts + ["_type", "networkV"])
        let fields = try json.object(
            allowing: EthereumAuthorization.fieldNames + (nested == nil ? parts : ["signature"]))
        let signature = nested ?? fields
        let hasOddY = try signature.aliased("yParity", "v", reading: Self.hasOddY)
        self.init(
            try EthereumAuthorization(fields, chainID: fields.required("chainId").quantity()),
            signature: EthereumSignature(
                r: try signature.required("r").quantity(), s: try signature.required("s").quantity(),
                hasOddY: try hasOddY ?? Self.hasOddY(signature.required("yParity"))))
    }

    private static func hasOddY(_ field: JSONField) throws -> Bool {
        let value = try field.quantity()
        guard let hasOddY = EthereumSignature.hasOddY(v: value), value <= 1 || field.path.hasSuffix("v") else {
            throw field.reject("is out of range", hint: "yParity is 0 or 1, and v is 27 or 28")
        }
        return hasOddY
    }

    package var json: JSON {
        [
            "chainId": .quantity(authorization.chainID), "address": .address(authorization.delegate),
            "nonce": .quantity(authorization.nonce), "yParity": .quantity(UInt64(signature.yParity)),
            "r": .quantity(signature.r), "s": .quantity(signature.s),
        ]
    }

    init(from reader: inout RLPReader) throws {
        var fields = try reader.list("authorizationList")
        self.init(
            EthereumAuthorization(
                chainID: try fields.quantity("authorizationList.chainId"),
                delegate: try fields.address("authorizationList.address"),
                nonce: try fields.quantity64("authorizationList.nonce")),
            signature: try fields.signature())
        try fields.finish("an authorization")
    }

    func write(to writer: inout RLPWriter) {
        writer.list { fields in
            authorization.write(to: &fields)
            fields.append(signature)
        }
    }
}
