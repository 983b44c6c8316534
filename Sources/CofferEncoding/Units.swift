/// The units of one currency, for reading and writing amounts exactly.
package struct Units: Sendable {
    private let decimals: KeyValuePairs<String, Int>
    private let example: String

    /// `decimals` gives, for each unit's lower-case name, its power of ten over the smallest unit.
    package init(_ decimals: KeyValuePairs<String, Int>, example: String) {
        self.decimals = decimals
        self.example = example
    }

    /// Reads `1.5 ether` or `1.5ETHER` as a count of the smallest unit. An integer without a unit is such a count
    /// already.
    package func parse(_ text: String) throws -> UInt256 {
        func reject(_ problem: String) -> CofferError {
            CofferError(.badInput, "the amount \(text.quoted) \(problem)", hint: "write an amount like \"\(example)\"")
        }
        let trimmed = text.trimmed
        let number = trimmed.prefix { $0.isASCII && ($0.isNumber || $0 == "." || $0 == ",") }
        let unit = String(trimmed.dropFirst(number.count)).trimmed.lowercased()
        let parts = number.split(separator: ".", omittingEmptySubsequences: false)
        guard !number.contains(",") else { throw reject("has a comma, which could be a decimal point or a separator") }
        guard parts.count <= 2, number.contains(where: \.isNumber) else { throw reject("is not a number with a unit") }
        guard !unit.isEmpty || parts.count == 1 else { throw reject("has a fraction but no unit") }
        guard let places = unit.isEmpty ? 0 : decimals.first(where: { $0.key == unit })?.value else {
            throw reject("is not in \(decimals.map(\.key).listed(with: "or"))")
        }
        let fraction = parts.count == 2 ? parts[1] : ""
        guard fraction.dropFirst(places).allSatisfy({ $0 == "0" }) else {
            throw reject("is finer than the smallest unit")
        }
        let digits = parts[0] + (fraction + String(repeating: "0", count: places)).prefix(places)
        guard let value = UInt256("0" + digits) else { throw reject("is too large") }
        return value
    }

    /// Writes `value` divided by ten to the power of `decimals`, exactly and without trailing zeros.
    package static func format(_ value: UInt256, decimals: Int) -> String {
        let digits = value.description
        let padded = String(repeating: "0", count: max(0, decimals + 1 - digits.utf8.count)) + digits
        var fraction = padded.suffix(decimals)
        while fraction.last == "0" { fraction.removeLast() }
        return padded.dropLast(decimals) + (fraction.isEmpty ? "" : "." + fraction)
    }
}
