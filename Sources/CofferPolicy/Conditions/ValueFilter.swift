import CofferEncoding
import CofferEthereum

/// What `where` says of one path. Every value at the path must meet all of it.
struct ValueFilter: Sendable {
    let path: ValuePath
    let allowed: ValueSet?
    let excluded: ValueSet?
    let limits: [Policy.Limit]
    private let least: ABIValue?
    private let most: ABIValue?
    private let field: JSONField

    static func list(in terms: Terms) throws -> [ValueFilter] {
        guard let field = terms["where"] else { return [] }
        let paths = try field.object()
        guard !paths.members.isEmpty else { throw field.reject("is empty", hint: "give a path, or write \"any\"") }
        return try paths.members.map { try ValueFilter(path: $0.name, paths.field($0)) }
    }

    private init(path text: String, _ field: JSONField) throws {
        let fields = try field.object(allowing: ["in", "notIn", "min", "max", "limit"])
        guard !fields.members.isEmpty, !fields.members.contains(where: { $0.value == .null }) else {
            throw field.reject("is empty, or holds a null", hint: "give any of in, notIn, min, max and limit")
        }
        self.field = field
        path = try locating("the field \(field.path.quoted)") { try ValuePath(parsing: text) }
        (allowed, excluded) = try (fields["in"].map(ValueSet.init), fields["notIn"].map(ValueSet.init))
        (least, most) = try (fields["min"].map(ABIValue.init(integer:)), fields["max"].map(ABIValue.init(integer:)))
        limits = try fields["limit"].map { try Policy.Limit.list(in: $0, of: .argument(text), in: .units) } ?? []
        if let least, let most, most.isLess(than: least) {
            throw field.reject("has a min that is over its max", hint: "swap them")
        }
    }

    /// Rejects the filter unless some function has its path, and it makes sense for each of the `types` there.
    func check(against types: [ABIType]) throws {
        guard !types.isEmpty else {
            throw field.reject(
                "is a path that no listed function has", hint: "name the argument in its signature: f(uint256 amount)")
        }
        for type in types {
            guard let sort = ValueSort(type) else {
                throw field.reject("leads to a whole \(type)", hint: "go on with [*], [0] or .member")
            }
            guard applies(to: sort) else {
                throw field.reject("does not fit the type \(type)", hint: "check its values")
            }
            guard case .bytes(let count?) = type,
                [allowed, excluded].contains(where: { $0?.hasBytes(notOf: count) == true })
            else { continue }
            throw field.reject("has bytes of another length than \(type)", hint: "write \(2 * count) hex digits")
        }
    }

    func mismatch(of content: some PathSource, account: EthereumAddress?, in book: any AddressBook) throws -> Mismatch?
    {
        guard let values = content.values(at: path) else { return .noPath(path) }
        for value in values {
            // The client declares the types of typed data. A value of an unexpected type must not slip past `notIn`.
            guard let sort = ValueSort(value), applies(to: sort) else { return .value(value, at: path, fails: "type") }
            if let membership = try allowed?.membership(of: value, account: account, in: book), membership != .member {
                return Mismatch(membership, ifOutsider: .value(value, at: path, fails: "\"in\""))
            }
            switch try excluded?.membership(of: value, account: account, in: book) {
            case .member: return .value(value, at: path, fails: "\"notIn\"")
            case .unknown(let list): return .noList(list)
            case .outsider, nil: break
            }
            if let least, value.isLess(than: least) {
                return .value(value, at: path, fails: "\"min\" of \(least.text)")
            }
            if let most, most.isLess(than: value) { return .value(value, at: path, fails: "\"max\" of \(most.text)") }
            if !limits.isEmpty, case .negative = value { return .value(value, at: path, fails: "\"limit\"") }
        }
        return nil
    }

    /// What the limits count of content that meets the filter.
    func total(in content: (any PathSource)?) -> UInt256 {
        content?.values(at: path)?.reduce(UInt256.zero) { total, value in
            if case .uint(let amount) = value { total.adding(amount) ?? .max } else { .max }
        } ?? .max
    }

    fileprivate func covers(_ other: ValueFilter) -> Bool {
        path == other.path && allowed.map { other.allowed.map($0.covers) ?? false } ?? true
            && excluded.map { other.excluded?.covers($0) ?? false } ?? true
            && least.map { other.least?.isLess(than: $0) == false } ?? true
            && most.map { other.most.map($0.isLess) == false } ?? true
    }

    private func applies(to sort: ValueSort) -> Bool {
        (sort == .integer || least == nil && most == nil && limits.isEmpty)
            && allowed?.sorts.contains(sort) != false && excluded?.sorts.contains(sort) != false
    }
}

extension [ValueFilter] {
    func mismatch(of content: some PathSource, account: EthereumAddress?, in book: any AddressBook) throws -> Mismatch?
    {
        for filter in self {
            if let mismatch = try filter.mismatch(of: content, account: account, in: book) { return mismatch }
        }
        return nil
    }

    func covers(_ other: [ValueFilter]) -> Bool { allSatisfy { other.contains(where: $0.covers) } }
}
