import CofferEncoding

/// Cuts the JSON of a domain or message down to what its types declare, and remembers what it left out.
///
/// Real programs send members that no type declares: safe-eth-py, Seaport and Hyperliquid in the message, and Go's
/// `apitypes` as empty strings in the domain. EIP-712 does not sign them, so nothing that judges, shows or records a
/// request may see them. A value that does not fit its type is passed on as it is, for `StructHasher` to refuse.
struct UndeclaredMembers {
    /// The paths of the first few members that were left out.
    private(set) var paths: [String] = []
    private(set) var count: Int = 0

    private let schema: Schema
    private var declared: [Int: [ExactName: Schema.Member]] = [:]
    private var path: TypedPath = TypedPath()

    private static let pathLimit: Int = 10

    init(_ schema: Schema) {
        self.schema = schema
    }

    mutating func removed(fromMessage message: JSON, as index: Int) -> JSON {
        path = TypedPath("message")
        return rewrite(message, as: index) { _ in true } ?? message
    }

    /// Removes the domain's undeclared members only if they are empty. One that has a value, such as a chain id, stays
    /// and is refused later, because its sender believes that the signature covers it.
    mutating func removed(fromDomain domain: JSON, as index: Int) -> JSON {
        path = TypedPath("domain")
        return rewrite(domain, as: index) { $0 == "" } ?? domain
    }

    /// Returns nil if nothing changes, so that a large message is not copied.
    private mutating func rewrite(_ value: JSON, as index: Int, removing isRemoved: (JSON) -> Bool) -> JSON? {
        guard case .object(var members) = value else { return nil }
        let types = memberTypes(of: index)
        var changed = false
        for position in members.indices where members[position].value != .null {
            let member = members[position]
            path.steps.append(.member(member.name))
            defer { path.steps.removeLast() }
            var replacement: JSON?
            if let type = types[ExactName(member.name)] {
                replacement = rewrite(member.value, type.base, depth: type.dimensions.count, removing: isRemoved)
            } else if isRemoved(member.value) {
                if count < Self.pathLimit { paths.append(path.description) }
                count += 1
                replacement = .some(.null)
            }
            guard let replacement else { continue }
            (members[position].value, changed) = (replacement, true)
        }
        guard changed || members.contains(where: { $0.value == .null }) else { return nil }
        return .object(members.filter { $0.value != .null })
    }

    private mutating func rewrite(
        _ value: JSON, _ base: Schema.Base, depth: Int, removing isRemoved: (JSON) -> Bool
    ) -> JSON? {
        guard depth > 0 else {
            switch base {
            case .structure(let index): return rewrite(value, as: index, removing: isRemoved)
            // ethers 5 wraps an integer in a `BigNumber` object. Only the number is signed, so the wrapper is dropped.
            case .atom(.integer): return value.bigNumberHex.map(JSON.string)
            case .atom: return nil
            }
        }
        guard var elements = value.array else { return nil }
        var changed = false
        for position in elements.indices {
            path.steps.append(.element(position))
            if let element = rewrite(elements[position], base, depth: depth - 1, removing: isRemoved) {
                (elements[position], changed) = (element, true)
            }
            path.steps.removeLast()
        }
        return changed ? .array(elements) : nil
    }

    private mutating func memberTypes(of index: Int) -> [ExactName: Schema.Member] {
        if let known = declared[index] { return known }
        let types = Dictionary(uniqueKeysWithValues: schema.structs[index].members.map { (ExactName($0.name), $0) })
        declared[index] = types
        return types
    }

    /// A sentence that names what was left out, or nil if nothing was.
    var remark: String? {
        guard count > 0 else { return nil }
        let rest = count > paths.count ? ["\(count - paths.count) more"] : []
        return "left out and not signed, since no type declares \(count == 1 ? "it" : "them"): "
            + (paths.map(\.quoted) + rest).listed()
    }
}

/// The place of a value in typed data, such as `message.items[2].token`. It is turned into text only when needed.
struct TypedPath: CustomStringConvertible {
    enum Step {
        case member(String)
        case element(Int)
    }

    var steps: [Step]

    init(_ root: String? = nil) {
        steps = root.map { [.member($0)] } ?? []
    }

    var description: String {
        steps.reduce(into: "") { place, step in
            switch step {
            case .member(let name): place += place.isEmpty ? name : ".\(name)"
            case .element(let index): place += "[\(index)]"
            }
        }
    }
}
