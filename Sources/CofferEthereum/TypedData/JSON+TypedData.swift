import CofferEncoding

// These extract what an inspection shows of a message.
extension JSON {
    /// Whether a permit is unlimited, judged by the member names that ERC-2612, Permit2 and Dai use for the allowance.
    var grantsUnlimited: Bool {
        guard case .object(let members) = self else { return array?.contains(where: \.grantsUnlimited) ?? false }
        return members.contains { member in
            switch member.name {
            case "value", "amount": (try? JSONField(member.value).quantity())?.isUnlimited ?? false
            case "allowed", "approved": member.value == true
            default: member.value.grantsUnlimited
            }
        }
    }

    /// Returns a copy with the same structure that has only the first `count` values, and no null members.
    func abridged(to count: Int) -> JSON {
        var left = count
        return abridged(left: &left)
    }

    private func abridged(left: inout Int) -> JSON {
        switch self {
        case .array(let elements) where !elements.isEmpty:
            var kept: [JSON] = []
            for element in elements {
                guard left > 0 else { break }
                kept.append(element.abridged(left: &left))
            }
            return .array(kept)
        case .object(let members):
            var kept: [Member] = []
            for member in members where member.value != .null {
                guard left > 0 else { break }
                kept.append(Member(member.name, member.value.abridged(left: &left)))
            }
            if kept.isEmpty { left -= 1 }
            return .object(kept)
        default:
            left -= 1
            return self
        }
    }
}
