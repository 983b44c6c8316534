import CofferEncoding
import CofferJournal
import CofferRecords

/// What one policy adds to another and removes from it. Each line begins with `+`, `-`, or a space for context.
struct PolicyDifference {
    private(set) var lines: [String] = []

    init(from before: JSONField, to after: JSONField) throws {
        let (old, new) = try (before.object(), after.object())
        compare("deny", old["deny"]?.value ?? [], new["deny"]?.value ?? [], indent: "")
        try compare(named: "limit", old["limits"], new["limits"])
        try compare(named: "rule", old["rules"], new["rules"])
    }

    /// Compares rules, or shared limits, by their names. The first rule that matches decides, so their places show too.
    private mutating func compare(named noun: String, _ before: JSONField?, _ after: JSONField?) throws {
        func items(_ field: JSONField?) throws -> [(name: String, value: JSON)] {
            try field?.map { (try $0.object().required("name").value.description, $0.value) } ?? []
        }
        let (old, new) = try (items(before), items(after))
        let (earlier, kept) = (Dictionary(old) { first, _ in first }, Set(new.map(\.name)))
        for (name, value) in old where !kept.contains(name) { list(value, as: "\(noun) \(name)", sign: "-") }
        for (place, (name, value)) in new.enumerated() {
            guard let was = earlier[name] else {
                let position = place == 0 ? "first" : "after \(new[place - 1].name)"
                list(value, as: "\(noun) \(name), \(position)", sign: "+")
                continue
            }
            let start = lines.count
            for field in (was.memberList + value.memberList).map(\.name).distinct {
                compare(field, was[field], value[field], indent: "  ")
            }
            if lines.count > start { lines.insert("  \(noun) \(name)", at: start) }
        }
        let orders = (old.map(\.name).filter(kept.contains), new.map(\.name).filter { earlier[$0] != nil })
        guard orders.0 != orders.1 else { return }
        lines += [("-", orders.0), ("+", orders.1)].map { "\($0) order of the \(noun)s: \($1.joined(separator: ", "))" }
    }

    /// Of a list, only the elements that come and go are shown.
    private mutating func compare(_ field: String, _ before: JSON?, _ after: JSON?, indent: String) {
        var (removed, added) = (before.map { [$0.description] } ?? [], after.map { [$0.description] } ?? [])
        if let old = before?.array, let new = after?.array {
            (removed, added) = (old.map(\.description), new.map(\.description))
        }
        let common = Set(removed).intersection(added)
        for (sign, values) in [("-", removed), ("+", added)] {
            lines += values.filter { !common.contains($0) }.map { "\(sign) \(indent)\(field): \($0)" }
        }
    }

    private mutating func list(_ item: JSON, as heading: String, sign: String) {
        lines.append("\(sign) \(heading)")
        for member in item.memberList where member.name != "name" {
            lines += (member.value.array ?? [member.value]).map { "\(sign)   \(member.name): \($0)" }
        }
    }
}
