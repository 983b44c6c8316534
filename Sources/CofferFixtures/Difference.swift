import Coffer

/// Says which fields of two results differ.
enum Difference {
    /// Empty if the output is what was expected: the same text, or the same JSON in any order.
    static func between(_ expected: JSON, and output: String) -> [String] {
        let actual = expected.string == nil ? (try? JSON(parsing: output)) ?? .string(output) : .string(output)
        let all = between(expected, actual, path: "")
        return all.count <= 6 ? all : all.prefix(5) + ["and \(all.count - 5) more"]
    }

    private static func between(_ expected: JSON?, _ actual: JSON?, path: String) -> [String] {
        switch (expected, actual) {
        case (.object(let wanted)?, .object(let found)?):
            let names = wanted.map(\.name) + found.map(\.name).filter { expected?[$0] == nil }
            return names.flatMap { between(expected?[$0], actual?[$0], path: path.isEmpty ? $0 : "\(path).\($0)") }
        case (.array(let wanted)?, .array(let found)?):
            return (0..<max(wanted.count, found.count)).flatMap {
                between(wanted.dropFirst($0).first, found.dropFirst($0).first, path: "\(path)[\($0)]")
            }
        case (.string(let wanted)?, .string(let found)?):
            return between(wanted, found).map { path.isEmpty ? $0 : "\(path): \($0)" }
        default:
            return expected == actual
                ? [] : [line(path.isEmpty ? "the result" : path, expected?.description, actual?.description)]
        }
    }

    private static func between(_ expected: String, _ actual: String) -> [String] {
        guard !expected.utf8.elementsEqual(actual.utf8) else { return [] }
        if actual.contains("\n") {
            let lines = [expected, actual].map {
                JSON.strings($0.split(separator: "\n", omittingEmptySubsequences: false).map(String.init))
            }
            return between(lines[0], lines[1], path: "lines")
        }
        let fields = decoded(expected).flatMap { wanted in decoded(actual).map { between(wanted, $0) } } ?? []
        return fields.isEmpty ? [line("the text", expected, actual)] : fields
    }

    private static func between(_ expected: [UInt8], _ actual: [UInt8]) -> [String] {
        guard let layout = Layout(actual) else { return [] }
        // If the expected bytes do not decode but have the right length, they are cut up at the offsets of the actual
        // ones.
        guard
            let other = Layout(expected).flatMap({ $0.format == layout.format ? $0 : nil })
                ?? (expected.count == actual.count ? layout : nil)
        else { return [] }
        let wanted = Dictionary(other.fields.map { ($0.name, $0) }) { first, _ in first }
        let found = Set(layout.fields.map(\.name))
        let changed = layout.fields.compactMap { field -> String? in
            guard let old = wanted[field.name] else { return line(field.name, nil, field.text(in: actual)) }
            guard expected[old.range] != actual[field.range] else { return nil }
            let (before, after) = (old.text(in: expected), field.text(in: actual))
            if layout.format == .ethereumTransaction, field.name == "v", let was = chainID(inV: before),
                let now = chainID(inV: after), was != now
            {
                return line("chainId", was, now)
            }
            return before == after
                ? line("\(field.name), as encoded", Array(expected[old.range]).hex, Array(actual[field.range]).hex)
                : line(field.name, before, after)
        }
        let gone = other.fields.filter { !found.contains($0.name) }.map { line($0.name, $0.text(in: expected), nil) }
        // A length or a signature changes whenever another field does, so each is reported only if nothing else
        // differs.
        let contents = (changed + gone).filter { !$0.hasPrefix(Layout.lengthName) }
        let signed = contents.filter { !["r", "s", "v", "yParity"].contains(String($0.prefix(while: \.isLetter))) }
        return [signed, contents].first { !$0.isEmpty } ?? changed
    }

    /// The chain that EIP-155 folds into a legacy transaction's `v`; nil if `v` is not valid.
    private static func chainID(inV text: String) -> String? {
        guard let v = UInt128(text) else { return nil }
        return v >= 35 ? String((v - 35) / 2) : v == 27 || v == 28 ? "none" : nil
    }

    private static func decoded(_ text: String) -> [UInt8]? { Hex.decode(text) ?? Base64.decode(text) }

    /// One line of the report. A long value is cut to the place where the two first differ.
    private static func line(_ name: String, _ expected: String?, _ actual: String?) -> String {
        let common = zip(expected ?? "", actual ?? "").prefix { $0 == $1 }.count
        func excerpt(_ text: String?) -> String {
            guard let text else { return "nothing" }
            guard text.count > 80 else { return text }
            let start = max(0, common - 12)
            return (start > 0 ? "…" : "") + text.dropFirst(start).prefix(36) + (text.count > start + 36 ? "…" : "")
        }
        return "\(name): expected \(excerpt(expected)), got \(excerpt(actual))"
    }
}
