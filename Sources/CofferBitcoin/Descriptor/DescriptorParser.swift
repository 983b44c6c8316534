import CofferEncoding

/// Reads the script expressions of BIP-381 to BIP-387, each only where its BIP allows it.
struct DescriptorParser {
    private enum Place: String {
        case top = "at the top"
        case sh = "in sh()"
        case wsh = "in wsh()"
        case tr = "in tr()"
    }

    private var rest: Substring
    private var keys: [DescriptorKey] = []

    /// The longest redeem script that can be pushed. A longer one makes coins that nobody can spend.
    private static let redeemScriptLimit: Int = 520
    private static let places: [String: [Place]] = [
        "pk": [.top, .sh, .wsh, .tr], "pkh": [.top, .sh, .wsh, .tr], "wpkh": [.top, .sh], "combo": [.top],
        "multi": [.top, .sh, .wsh], "sortedmulti": [.top, .sh, .wsh], "multi_a": [.tr], "sortedmulti_a": [.tr],
        "sh": [.top], "wsh": [.top, .sh], "tr": [.top], "raw": [.top], "addr": [.top],
    ]

    /// The functions with which a descriptor can begin.
    static let outermostFunctions: [String] = places.filter { $0.value.contains(.top) }.map(\.key)

    static func parse(_ body: String) throws -> (expression: ScriptExpression, keys: [DescriptorKey]) {
        var parser = DescriptorParser(rest: body[...])
        let expression = try parser.script(.top)
        guard parser.rest.isEmpty else { throw CofferError.descriptor("goes on after its last bracket") }
        return (expression, parser.keys)
    }

    private mutating func script(_ place: Place) throws -> ScriptExpression {
        let name = String(word())
        guard accept("(") else { throw CofferError.descriptor("lacks a script such as pk(…) \(place.rawValue)") }
        guard let places = Self.places[name] else {
            throw CofferError.descriptor(
                "uses the unknown function \(name.quoted)",
                hint: "Coffer reads \(Self.places.keys.sorted().listed()), and no other miniscript")
        }
        guard places.contains(place) else { throw CofferError.descriptor("cannot have \(name)() \(place.rawValue)") }
        let expression = try arguments(of: name, place)
        try expect(")")
        return expression
    }

    private mutating func arguments(of name: String, _ place: Place) throws -> ScriptExpression {
        switch name {
        case "pk": return .pk(try key(place))
        case "pkh": return .pkh(try key(place))
        case "wpkh": return .wpkh(try key(.wsh))
        case "combo": return .combo(try key(place))
        case "sh": return .sh(try script(.sh))
        case "wsh": return .wsh(try script(.wsh))
        case "tr": return .tr(try key(.tr), leaves: accept(",") ? try tree(depth: 0) : [])
        case "addr": return .raw(Script(try BitcoinAddress(parsing: String(word())).script))
        case "raw":
            guard let bytes = Hex.decode(String(word())) else { throw CofferError.descriptor("has no hex in raw()") }
            return .raw(Script(bytes))
        default: return try multisig(place, isSorted: name.hasPrefix("sorted"))
        }
    }

    private mutating func multisig(_ place: Place, isSorted: Bool) throws -> ScriptExpression {
        let digits = word()
        let first = keys.count
        while accept(",") { _ = try key(place) }
        let members = keys[first...]
        guard digits.utf8.allSatisfy(\.isASCIIDigit), let threshold = Int(digits), threshold >= 1,
            threshold <= members.count
        else { throw CofferError.descriptor("has a threshold that is not a number from 1 to the count of its keys") }
        let limit = place == .tr ? ScriptTemplate.tapMultisigKeyLimit : ScriptTemplate.multisigKeyLimit
        guard members.count <= limit,
            place != .sh || members.reduce(3, { $0 + 1 + $1.length }) <= Self.redeemScriptLimit
        else { throw CofferError.descriptor("has more keys than a multisig \(place.rawValue) can hold") }
        return .multi(threshold: threshold, keys: members.indices, isSorted: isSorted)
    }

    private mutating func tree(depth: Int) throws -> [(depth: Int, script: ScriptExpression)] {
        guard accept("{") else { return [(depth, try script(.tr))] }
        guard depth < TapLeaf.depthLimit else { throw CofferError.descriptor("has a tree more than 128 levels deep") }
        let left = try tree(depth: depth + 1)
        try expect(",")
        let right = try tree(depth: depth + 1)
        try expect("}")
        return left + right
    }

    /// Reads a key, and returns its place among the descriptor's keys.
    private mutating func key(_ place: Place) throws -> Int {
        guard rest.first != "@" else {
            throw CofferError.descriptor(
                "is the template of a wallet policy (BIP-388), with no keys", hint: "put each key in place of its @N")
        }
        let key = try DescriptorKey(parsing: word())
        guard key.length != 65 || place == .top || place == .sh else {
            throw CofferError.descriptor("has an uncompressed key, which segwit does not allow")
        }
        guard key.length != 32 || place == .tr else { throw CofferError.descriptor("has an x-only key outside tr()") }
        keys.append(key)
        return keys.count - 1
    }

    /// The text up to the next bracket or comma.
    private mutating func word() -> Substring {
        let word = rest.prefix { !"(){},".contains($0) }
        rest = rest[word.endIndex...]
        return word
    }

    private mutating func accept(_ mark: Character) -> Bool {
        guard rest.first == mark else { return false }
        rest = rest.dropFirst()
        return true
    }

    private mutating func expect(_ mark: Character) throws {
        guard accept(mark) else { throw CofferError.descriptor("lacks a \"\(mark)\" where one is due") }
    }
}
