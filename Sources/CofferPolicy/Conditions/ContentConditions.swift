import CofferEncoding
import CofferEthereum

/// A condition that has a `where`.
protocol ContentCondition: Condition {
    var filters: [ValueFilter] { get }

    /// What the filters are held against; nil if the action has nothing of the kind.
    func content(of intent: EthereumIntent) -> (any PathSource)?
}

/// `functions`, `trailingBytes` and `where`. The types come from the rule, never from the client.
struct CallCondition: ContentCondition {
    /// Nil for any function but those that must be named.
    let functions: [EthereumSelector: ABIFunction]?
    let filters: [ValueFilter]
    private let trailingBytes: Int

    init(_ terms: Terms) throws {
        let listed = try terms["functions"]?.some { field in
            // An earlier release took some signatures that no contract can have. They allow nothing.
            try terms.isStored
                ? try? field.parsed(by: ABIFunction.init(signature:)) : field.parsed(by: ABIFunction.init(signature:))
        }.compactMap { $0 }
        functions = try listed.map { listed in
            try Dictionary(listed.map { ($0.selector, $0) }) { first, second in
                guard first == second || terms.isStored else {
                    throw try terms.fields.required("functions").reject(
                        "has two functions with the selector \(first.selector)", hint: "keep one")
                }
                return first
            }
        }
        trailingBytes = try terms.fields["trailingBytes"].map { Int(try $0.integer(UInt32.self)) } ?? 0
        if let field = terms.fields["trailingBytes"], listed == nil, !terms.isStored {
            throw field.reject("has no meaning unless \"functions\" names some", hint: "name them, or remove it")
        }
        filters = try ValueFilter.list(in: terms)
        for filter in filters { try filter.check(against: listed?.compactMap { $0.type(at: filter.path) } ?? []) }
    }

    var takesArguments: Bool { functions?.values.contains { !$0.parameters.isEmpty } ?? true }

    func mismatch(of action: Action) throws -> Mismatch? {
        guard let call = action.intent.ethereum else { return nil }
        let selector = EthereumSelector(data: call.data)
        guard let functions else {
            if case .call(let contract, _) = call.action, contract == call.from {
                return call.via == .transaction ? .callOfSelf : .callOfSafe
            }
            return selector.flatMap { $0.movesFunds ? .function($0) : nil }
        }
        guard let selector else { return .noSelector }
        guard let function = functions[selector] else { return .function(selector) }
        let arguments: ABIArguments
        do {
            arguments = try function.arguments(in: call.data, trailingBytes: trailingBytes)
        } catch {
            return .encoding(function, error)
        }
        return try filters.mismatch(of: arguments, account: call.from, in: action.book)
    }

    func content(of intent: EthereumIntent) -> (any PathSource)? {
        let function = EthereumSelector(data: intent.data).flatMap { functions?[$0] }
        return try? function?.arguments(in: intent.data, trailingBytes: trailingBytes)
    }

    func covers(_ other: CallCondition) -> Bool {
        guard let functions else { return other.functions?.keys.contains(where: \.movesFunds) != true }
        guard let theirs = other.functions, trailingBytes >= other.trailingBytes else { return false }
        // The same path means another argument if the arguments are named otherwise.
        return theirs.allSatisfy { filters.isEmpty ? functions[$0] != nil : functions[$0] == $1 }
            && filters.covers(other.filters)
    }

    func excludes(_ other: CallCondition) -> Bool {
        functions.flatMap { ours in other.functions?.keys.allSatisfy { ours[$0] == nil } } ?? false
    }
}

/// `primaryTypes` and `where`.
struct TypedDataCondition: ContentCondition {
    let filters: [ValueFilter]
    /// Nil for any type but those that must be named. They are bytes, since `String` takes some different names as equal.
    private let types: Set<[UInt8]>?

    /// A signature of any of these lets a Safe, or an account of ERC-4337, do whatever its owners could.
    private static let typesOfAccounts: Set<[UInt8]> = Set(
        ["SafeTx", "SafeMessage", "SafeOp", "PackedUserOperation"].map { Array($0.utf8) })

    init(_ terms: Terms) throws {
        types = try terms["primaryTypes"].map { Set(try $0.some { Array(try $0.string().utf8) }) }
        filters = try ValueFilter.list(in: terms)
    }

    func mismatch(of action: Action) throws -> Mismatch? {
        guard let intent = action.intent.ethereum, let typed = intent.typed,
            case .typedData(let type, _, let isPermit) = intent.action
        else { return nil }
        let name = Array(type.utf8)
        guard types?.contains(name) ?? !(isPermit || Self.typesOfAccounts.contains(name)) else {
            return .primaryType(type, isPermit: isPermit)
        }
        if let hazard = typed.safe?.hazards.first(where: { !consents(to: $0) }) { return .hazard(hazard) }
        return try filters.mismatch(of: typed.content.message, account: intent.from, in: action.book)
    }

    func content(of intent: EthereumIntent) -> (any PathSource)? { intent.typed?.content.message }

    func covers(_ other: TypedDataCondition) -> Bool {
        // Any named type may turn out to be a permit, so "any" covers none for certain.
        guard let types else { return other.types == nil && filters.covers(other.filters) }
        return other.types?.isSubset(of: types) == true && filters.covers(other.filters)
            && ["operation", "gasPrice"].allSatisfy { restricts($0) || !other.restricts($0) }
    }

    func excludes(_ other: TypedDataCondition) -> Bool { types.flatMap { other.types?.isDisjoint(with: $0) } ?? false }

    /// Only a rule whose `where` speaks of it allows a delegatecall or a refund.
    private func consents(to hazard: SafeTransaction.Hazard) -> Bool {
        restricts(hazard == .refund ? "gasPrice" : "operation")
    }

    private func restricts(_ member: String) -> Bool { filters.contains { $0.path.steps == [.member(member)] } }
}

/// `prefixes` and `allowHashes`.
struct MessageCondition: Condition {
    /// The empty prefix stands for any message.
    private let prefixes: [[UInt8]]
    private let allowsHashes: Bool

    init(_ terms: Terms) throws {
        prefixes = try terms["prefixes"]?.some { Array(try $0.string().utf8) } ?? [[]]
        allowsHashes = try terms.fields["allowHashes"]?.bool() ?? false
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard let message = action.intent.ethereum?.data else { return nil }
        // A Safe takes the signature of a transaction's hash as its owner's consent. A hash that reads as text is cheap
        // to find, so only the length can tell.
        if message.count == 32, !allowsHashes { return .hash }
        return prefixes.contains { message.starts(with: $0) } ? nil : .prefix
    }

    func covers(_ other: MessageCondition) -> Bool {
        (allowsHashes || !other.allowsHashes)
            && other.prefixes.allSatisfy { text in prefixes.contains { text.starts(with: $0) } }
    }
}
