import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// One of a rule's terms. To add a kind of term, write one of these, and list it and its fields in `Policy.Kind`.
///
/// A rule has every condition of its kind. One whose field is `"any"`, or is left out, still holds the defaults.
protocol Condition: Sendable {
    /// Whether even a cancel must meet it.
    static var bindsCancels: Bool { get }

    init(_ terms: Terms) throws

    /// How the action fails the condition; nil if it meets it.
    func mismatch(of action: Action) throws -> Mismatch?
    /// Whether all that meets `other` plainly meets this too. If in doubt, it is false.
    func covers(_ other: Self) -> Bool
    /// Whether plainly nothing meets both. If in doubt, it is false.
    func excludes(_ other: Self) -> Bool
}

extension Condition {
    static var bindsCancels: Bool { false }
    func excludes(_ other: Self) -> Bool { false }

    func covers(any other: any Condition) -> Bool { (other as? Self).map(covers) ?? false }
    func excludes(any other: any Condition) -> Bool { (other as? Self).map(excludes) ?? false }
}

/// One call, spend or signature, as a rule of one kind sees it.
struct Action {
    let intent: Intent
    let book: any AddressBook
    /// What `to` must list, with what each is sent. An Ethereum request has at most one.
    let payments: [(to: Destination, amount: UInt256)]
    /// What `maxAmount` caps.
    let amount: UInt256

    init(_ intent: Intent, as kind: Policy.Kind, book: any AddressBook) {
        (self.intent, self.book) = (intent, book)
        if let call = intent.ethereum {
            var (to, amount) = (call.to, call.amount)
            if kind == .ethereumCall, case .tokenTransfer(let token, _, _) = call.action {
                (to, amount) = (token, .zero)
            }
            (payments, self.amount) = (to.map { [(.ethereum($0), amount)] } ?? [], amount)
        } else {
            payments = intent.bitcoin?.payments.map { (.bitcoin(script: $0.script), UInt256($0.amount.satoshis)) } ?? []
            amount = UInt256(intent.bitcoin?.amount.satoshis ?? 0)
        }
    }
}

/// The fields of one rule, for its conditions to read.
struct Terms {
    let kind: Policy.Kind
    let fields: JSONFields
    /// Whether the rule is a stored one, which must load even if it could not be set today.
    let isStored: Bool
    private(set) var chainIDs: Set<UInt256>?
    private(set) var network: BitcoinNetwork?
    private(set) var token: EthereumAddress?

    init(kind: Policy.Kind, fields: JSONFields, isStored: Bool) throws {
        (self.kind, self.fields, self.isStored) = (kind, fields, isStored)
        chainIDs = try self["chainIds"].map { Set(try $0.some(Self.chainID)) }
        network = try self["network"]?.choice()
        token = try kind == .ethereumToken ? fields.required("token").address() : nil
    }

    /// A field that may be left open. It is nil if it is `"any"`, or is left out.
    subscript(name: String) -> JSONField? { fields[name].flatMap { $0.value == "any" ? nil : $0 } }

    /// What fees are paid in; nil for a kind of request that spends nothing.
    var coin: Policy.Asset? {
        guard kind.fields.contains("maxFee") else { return nil }
        let coins = Set((chainIDs ?? []).map(EthereumCoin.init(ofChain:)))
        return kind == .bitcoinSpend ? .bitcoin : Policy.Asset(coins.count == 1 ? coins.first ?? .ether : .ether)
    }

    /// What the rule's amounts count.
    var asset: Policy.Asset? { token.map(Policy.Asset.token) ?? coin }

    private static func chainID(in field: JSONField) throws -> UInt256 {
        let id = try field.quantity()
        guard id != .zero else { throw field.reject("is zero, which names no chain", hint: "Ethereum's id is 1") }
        return id
    }
}

extension JSONField {
    /// Reads an array that is not empty, since an empty one could be meant as "any" or as "none".
    package func some<Element>(_ read: (JSONField) throws -> Element) throws -> [Element] {
        let elements = try map(read)
        guard !elements.isEmpty else { throw reject("is empty", hint: "list at least one, or remove the rule") }
        return elements
    }

    func ruleName() throws -> String {
        let name = try string()
        guard (1...128).contains(name.utf8.count), name.trimmed.printable == name else {
            throw reject(
                "cannot be \(name.quoted)", hint: "use 1 to 128 bytes of printable text, with no space at an end")
        }
        return name
    }
}
