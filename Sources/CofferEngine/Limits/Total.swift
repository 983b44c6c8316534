import CofferEncoding

/// A sum that cannot overflow. A rule with no cap can be charged 2²⁵⁶ − 1 at a time, and be given a limit later.
struct Total: Hashable, Sendable {
    /// How many times the sum has passed 2²⁵⁶.
    private(set) var carries: Int = 0
    private(set) var rest: UInt256 = .zero

    func adding(_ amount: UInt256) -> Total { adding(Total(rest: amount)) }

    func adding(_ other: Total) -> Total {
        guard let sum = rest.adding(other.rest) else {
            return Total(carries: carries + other.carries + 1, rest: rest.subtracting(other.rest.negated) ?? .zero)
        }
        return Total(carries: carries + other.carries, rest: sum)
    }

    /// What was added since an earlier value, or the greatest amount if that is more than 256 bits hold.
    func increase(since earlier: Total) -> UInt256 {
        if carries == earlier.carries { return rest.subtracting(earlier.rest) ?? .max }
        return (carries == earlier.carries + 1 && rest < earlier.rest ? rest.adding(earlier.rest.negated) : nil) ?? .max
    }

    /// The rest in decimal or, if there are carries, a pair of those and the rest.
    var json: JSON { carries == 0 ? .string(rest.description) : [.integer(carries), .string(rest.description)] }
}

extension Total {
    init(_ field: JSONField) throws {
        guard let pair = field.value.array, pair.count == 2 else {
            self.init(rest: try field.quantity())
            return
        }
        try self.init(carries: JSONField(pair[0]).integer(), rest: JSONField(pair[1]).quantity())
    }
}

extension UInt256 {
    /// The sum, or the greatest amount if it does not fit. No limit has room for more than that.
    func saturating(adding other: UInt256) -> UInt256 { adding(other) ?? .max }

    /// The difference, or zero if it would be negative.
    func less(_ other: UInt256) -> UInt256 { subtracting(other) ?? .zero }
}
