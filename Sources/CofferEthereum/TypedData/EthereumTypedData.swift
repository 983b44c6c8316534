import CofferCrypto
import CofferEncoding

/// A structured message of EIP-712, checked against its types and hashed.
///
/// ```swift
/// let mail = try EthereumTypedData(
///     domain: .init(name: "Ether Mail", version: "1", chainID: 1, verifyingContract: contract),
///     types: ["Mail": ["to": "Person", "contents": "string"], "Person": ["wallet": "address"]],
///     primaryType: "Mail",
///     message: ["to": ["wallet": .address(bob)], "contents": "Hello, Bob!"])
/// ```
public struct EthereumTypedData: Sendable {
    /// The application that a signature is meant for. A member that is nil is left out of the domain's type.
    public struct Domain: Hashable, Sendable {
        /// The application's name.
        public var name: String?
        /// The application's version.
        public var version: String?
        /// The chain on which the signature holds.
        public var chainID: UInt256?
        /// The contract that will check the signature.
        public var verifyingContract: EthereumAddress?
        /// Any 32 bytes that set the application apart.
        public var salt: Digest32?

        /// Makes a domain.
        public init(
            name: String? = nil, version: String? = nil, chainID: UInt256? = nil,
            verifyingContract: EthereumAddress? = nil, salt: Digest32? = nil
        ) {
            self.name = name
            self.version = version
            self.chainID = chainID
            self.verifyingContract = verifyingContract
            self.salt = salt
        }
    }

    /// The hash that is signed.
    package let digest: Digest32
    /// The name of the message's type.
    package let primaryType: String
    /// Names the members of the JSON that no type declares, for whoever gave it. They are in nothing else of this value,
    /// and the remark belongs in no statement or record, since it is not signed.
    package let remark: String?

    let chainID: UInt256?
    /// Whether the domain has a `chainId` that is not an unsigned integer.
    let hasUnreadChainID: Bool
    let verifyingContract: EthereumAddress?
    let isPermit: Bool
    let isUnlimitedPermit: Bool
    /// The tokens that a transfer of ERC-3009 would lose for good, if there are any.
    let burn: EthereumBurn?
    // The domain and the message, both validated, and cut to the number of values that an inspection shows.
    let domain: JSON
    let message: JSON
    /// All that is signed, as `init(json:)` reads it.
    var source: JSON { whole() }
    private let whole: @Sendable () -> JSON
    /// The whole message, for the policy.
    let content: TypedContent

    /// Makes typed data from Swift values. `types` gives each struct's members in order, with their Solidity types.
    ///
    /// A member that is missing, undeclared or not of its type is `badInput`.
    public init(
        domain: Domain, types: [String: KeyValuePairs<String, String>], primaryType: String, message: Value
    ) throws {
        let members: [String: Value?] = [
            "name": domain.name.map(Value.string), "version": domain.version.map(Value.string),
            "chainId": domain.chainID.map(Value.uint), "verifyingContract": domain.verifyingContract.map(Value.address),
            "salt": domain.salt.map { .bytes($0.bytes) },
        ]
        try self.init(
            types: types.map { ($0.key, $0.value.map { Schema.Declaration(name: $0.key, type: $0.value) }) },
            primaryType: primaryType, domain: Value.struct(members.compactMapValues { $0 }), message: message
        ) { _, domain, message in (domain.value, message.value) }
    }

    /// Reads the JSON object `{"types", "primaryType", "domain", "message"}` of `eth_signTypedData_v4`.
    ///
    /// Members of the message that no type declares are left out, and so are empty ones of the domain.
    public init(parsing json: [UInt8]) throws {
        try self.init(json: JSONField(JSON(parsing: json)))
    }

    /// Reads the object, or a string that holds it, as ethers and viem send it.
    package init(json: JSONField) throws {
        let object = try json.value.string.map { JSONField(try JSON(parsing: $0), path: json.path) } ?? json
        let fields = try object.object(allowing: ["types", "primaryType", "domain", "message"])
        let declared = try fields.required("types").object()
        let types = try declared.members.map { member -> Schema.Definition in
            // The name goes into the path of each of its members, so its length is checked first.
            try Schema.check(typeName: member.name)
            let members = try declared.field(member).map { entry in
                let parts = try entry.object(allowing: ["name", "type"])
                return Schema.Declaration(
                    name: try parts.required("name").string(), type: try parts.required("type").string())
            }
            return (member.name, members)
        }
        try self.init(
            types: types, primaryType: fields.required("primaryType").string(),
            domain: fields.required("domain").value, message: fields.required("message").value
        ) { undeclared, domain, message in
            (
                undeclared.removed(fromDomain: domain.value, as: domain.type),
                undeclared.removed(fromMessage: message.value, as: message.type)
            )
        }
    }

    /// A value with the index of its struct in the schema.
    private typealias Typed<Source> = (value: Source, type: Int)

    /// `trim` returns the domain and the message that are hashed and kept.
    private init<Source: TypedSource>(
        types: [Schema.Definition], primaryType: String, domain: Source, message: Source,
        trim: (inout UndeclaredMembers, _ domain: Typed<Source>, _ message: Typed<Source>) -> (Source, Source)
    ) throws {
        let declared = types.first { $0.name == Self.domainType }?.members
        let domainMembers =
            declared ?? domain.members.map { given in Self.domainMembers.filter { given[ExactName($0.name)] != nil } }
            ?? []
        let schema = try Schema(declared == nil ? types + [(Self.domainType, domainMembers)] : types)
        guard let primary = schema.index(of: primaryType), let domainIndex = schema.index(of: Self.domainType),
            primary != domainIndex
        else {
            // Wallets disagree on what to hash when the domain is its own message.
            throw CofferError(
                .badInput, "the field \"primaryType\" is \(primaryType.quoted), which is not a message's type",
                hint: "name one of \"types\" other than \(Self.domainType)")
        }
        var undeclared = UndeclaredMembers(schema)
        let signed: (domain: Source, message: Source) = trim(&undeclared, (domain, domainIndex), (message, primary))
        remark = undeclared.remark
        var hasher = StructHasher(schema)
        let separator = try hasher.hash(signed.domain, as: domainIndex, named: "domain")
        let contents = try hasher.hash(signed.message, as: primary, named: "message")
        digest = Keccak256.hash([0x19, 0x01] + separator + contents)
        self.primaryType = primaryType
        let (domain, message) = (signed.domain.json, signed.message.json)
        whole = {
            let types = types.map { name, members in
                JSON.Member(name, .array(members.map { ["name": .string($0.name), "type": .string($0.type)] }))
            }
            return ["types": .object(types), "primaryType": .string(primaryType), "domain": domain, "message": message]
        }
        content = TypedContent(schema: schema, primary: primary, message: message, digest: digest)
        self.domain = domain.abridged(to: EthereumInspection.rowLimit + 1)
        self.message = message.abridged(to: EthereumInspection.rowLimit + 1)
        isPermit = hasher.references(of: primary).contains { Self.namesPermit(schema.structs[$0].name) }
        isUnlimitedPermit = isPermit && message.grantsUnlimited

        // Only an integer counts as a chain id, and only an address as a contract. A member that is declared as text or
        // bytes could mean anything.
        func member(_ name: String, where isOfType: (Schema.Atom) -> Bool) -> JSONField? {
            let member = schema.structs[domainIndex].members.first { $0.name == name && $0.dimensions.isEmpty }
            guard case .atom(let atom) = member?.base, isOfType(atom) else { return nil }
            return domain[name].map { JSONField($0) }
        }
        chainID = try? member("chainId") { if case .integer = $0 { true } else { false } }?.quantity()
        hasUnreadChainID = chainID == nil && domainMembers.contains { $0.name == "chainId" }
        verifyingContract = try member("verifyingContract") { $0 == .address }?.address()
        burn = Self.transferTypes.contains(primaryType) ? Self.burn(in: message, of: verifyingContract) : nil
    }

    private static func burn(in transfer: JSON, of token: EthereumAddress?) -> EthereumBurn? {
        guard let recipient = try? JSONField(transfer["to"] ?? .null).address(),
            (try? JSONField(transfer["value"] ?? .null).quantity()) != .zero
        else { return nil }
        return EthereumBurn(sending: token, to: recipient)
    }

    /// The types with which ERC-3009 moves tokens by a signature alone.
    private static let transferTypes: [String] = ["TransferWithAuthorization", "ReceiveWithAuthorization"]

    private static let domainType: String = "EIP712Domain"

    private static let domainMembers: [Schema.Declaration] = [
        .init(name: "name", type: "string"), .init(name: "version", type: "string"),
        .init(name: "chainId", type: "uint256"), .init(name: "verifyingContract", type: "address"),
        .init(name: "salt", type: "bytes32"),
    ]

    /// ERC-2612, ERC-4494, Dai and Permit2 all have "permit" in a type's name. ERC-3009's types also move tokens by a
    /// signature, so they count too.
    private static func namesPermit(_ type: String) -> Bool {
        type.lowercased().contains("permit") || transferTypes.contains(type)
    }
}

extension EthereumTypedData: EthereumSignable {
    package typealias Signed = EthereumSignature

    package static let journalAction: String = "eth.sign-typed-data"

    package func intent(from signer: EthereumAddress?) -> EthereumIntent {
        let typed = TypedIntent(content, contract: verifyingContract, chainID: chainID ?? .zero)
        return EthereumIntent(
            action: .typedData(primaryType: primaryType, verifyingContract: verifyingContract, isPermit: isPermit),
            from: signer, chainID: chainID ?? .zero, burn: burn ?? typed.calls.lazy.compactMap(\.burn).first,
            typed: typed)
    }
}
