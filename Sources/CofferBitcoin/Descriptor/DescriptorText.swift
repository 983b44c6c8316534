import CofferCrypto
import CofferEncoding

/// Descriptors as wallets write them: in spellings of their own, and with the receive and change branches apart.
enum DescriptorText {
    /// The one descriptor that the text amounts to, with no checksum. Each checksum that was there is checked.
    static func body(of text: String) throws -> String {
        try body(of: DescriptorScanner.descriptors(in: text))
    }

    static func body(of descriptors: [DescriptorScanner.Found]) throws -> String {
        guard descriptors.isEmpty || descriptors.contains(where: { !$0.isChange || $0.text.contains("<") }) else {
            throw CofferError.descriptor("is labelled as change, and stands alone", hint: "add the receive descriptor")
        }
        let ordered = descriptors.filter { !$0.isChange } + descriptors.filter(\.isChange)
        return try merging(ordered.map { try respelt(checkedBody(of: $0.text)) })
    }

    static func checkedBody(of descriptor: String) throws -> String {
        try refusePrivateKeys(in: descriptor.utf8)
        return try DescriptorChecksum.body(of: descriptor)
    }

    /// The descriptor of which all `bodies` are the whole or a branch.
    static func merging(_ bodies: [String]) throws -> String {
        guard let first = bodies.first else {
            throw CofferError(.badInput, "the text has no descriptor", hint: "give one, such as wsh(sortedmulti(2,…))")
        }
        guard bodies.count > 1 else { return first }
        let whole = bodies.first { $0.contains("<") } ?? first
        let parts = Set(([whole] + branches(of: whole)).map(comparable))
        if bodies.allSatisfy({ parts.contains(comparable($0)) }) { return whole }
        if bodies.count == 2,
            let joined = joining(receive: first, change: bodies[1])
                ?? joining(receive: comparable(first), change: comparable(bodies[1]))
        {
            return joined
        }
        // A syntax error in one of the descriptors is the more likely cause, so report that first.
        for body in bodies.prefix(3) { _ = try DescriptorParser.parse(body) }
        throw CofferError(
            .badInput, "there are \(bodies.count) descriptors, which are not the two branches of one",
            hint: "give one descriptor, or its receive and change descriptors in that order")
    }

    /// Puts BIP-389's `/<0;1>/*` for the `/**` of BIP-129 and BIP-388 and for Specter's `/{0,1}/*`, and xpubs for the
    /// keys of SLIP-132.
    static func respelt(_ body: String) throws -> String {
        try rewritingXpubs(in: body.replacing("/{0,1}/", with: "/<0;1>/")) { key in
            if key.steps == "/**" { key.steps = WrittenXpub.bothBranches }
            guard !key.xpub.hasPrefix("xpub"), !key.xpub.hasPrefix("tpub") else { return }
            let (xpub, _, isTest) = try SLIP132.decode(key.xpub)
            key.xpub = xpub.encoded(forTestNetwork: isTest)
        }
    }

    /// A key expression with an extended key, in its three parts.
    struct WrittenXpub {
        var origin: String
        var xpub: String
        var steps: String

        static let bothBranches: String = "/<0;1>/*"
    }

    static func rewritingXpubs(in body: String, _ change: (inout WrittenXpub) throws -> Void) rethrows -> String {
        var (result, rest) = ("", body[...])
        while !rest.isEmpty {
            let word = rest.prefix { !"(){},".contains($0) }
            let start = word.firstIndex(of: "]").map(word.index(after:)) ?? word.startIndex
            let xpub = word[start...].prefix { $0 != "/" }
            var key = WrittenXpub(
                origin: String(word[..<start]), xpub: String(xpub), steps: String(word[xpub.endIndex...]))
            if xpub.dropFirst().hasPrefix("pub") { try change(&key) }
            result += key.origin + key.xpub + key.steps + rest[word.endIndex...].prefix(1)
            rest = rest[word.endIndex...].dropFirst()
        }
        return result
    }

    /// One spelling for descriptors that mean the same. Sparrow lists a `sortedmulti`'s keys in another order on each
    /// branch.
    private static func comparable(_ body: String) -> String {
        let pieces = body.replacing("'", with: "h").split(separator: "(", omittingEmptySubsequences: false)
        let sorted = zip(pieces, pieces.dropFirst()).map { before, piece -> String in
            guard before.hasSuffix("sortedmulti") || before.hasSuffix("sortedmulti_a") else { return String(piece) }
            let inside = piece.prefix { $0 != ")" }
            let arguments = inside.split(separator: ",", omittingEmptySubsequences: false).map(String.init)
            return ([arguments[0]] + arguments.dropFirst().sorted()).joined(separator: ",") + piece[inside.endIndex...]
        }
        return ([String(pieces[0])] + sorted).joined(separator: "(")
    }

    /// Expands the `<a;b>` steps into one descriptor for each branch.
    static func branches(of body: String) -> [String] {
        guard body.contains("<") else { return [body] }
        let pieces = body.split(omittingEmptySubsequences: false) { $0 == "<" || $0 == ";" || $0 == ">" }
        return [2, 1].map { other in pieces.enumerated().filter { $0.offset % 3 != other }.map(\.element).joined() }
    }

    /// Merges a receive and a change descriptor into one with `<a;b>` steps. Returns nil unless they differ only in the
    /// steps just before a `*`.
    private static func joining(receive: String, change: String) -> String? {
        let (left, right) = (receive.split(separator: "/"), change.split(separator: "/"))
        guard left.count == right.count else { return nil }
        var pieces: [String] = []
        for index in left.indices {
            if left[index] == right[index] {
                pieces.append(String(left[index]))
            } else {
                guard index + 1 < left.count, left[index + 1].first == "*" else { return nil }
                // With the change descriptor first, change addresses would be given out for receiving.
                guard let one = UInt32(left[index]), let other = UInt32(right[index]), one < other else { return nil }
                pieces.append("<\(one);\(other)>")
            }
        }
        return pieces.joined(separator: "/")
    }

    /// Detects a WIF or an xprv by its length and prefix, so that it is never decoded into memory that is not wiped.
    static func refusePrivateKeys<Text: Collection<UInt8>>(in text: Text) throws {
        // Without this type, Swift picks the `split` that copies each word into an array.
        let words: [Text.SubSequence] = text.split { !$0.isASCIIDigit && !$0.isASCIILetter }
        let holdsOne = words.contains { word in
            let isWIF = startsOfWIF[word.count]?.contains { word.starts(with: $0.utf8) } == true
            return isWIF && word.contains { Hex.value(of: $0) == nil }
                || word.count > 8 && word.dropFirst().starts(with: "prv".utf8)
        }
        if holdsOne { throw CofferError.privateDescriptor }
    }

    /// How a WIF of each length can begin. One letter would not tell it from a piece of an xpub that is broken over lines.
    private static let startsOfWIF: [Int: [Substring]] = [
        51: "5H 5J 5K 91 92 93".split(separator: " "),
        52: "Kw Kx Ky Kz L1 L2 L3 L4 L5 cM cN cP cQ cR cS cT cU cV cW".split(separator: " "),
    ]
}

extension CofferError {
    static let privateDescriptor: CofferError = .descriptor(
        "holds a private key", hint: "export it with public keys only; private keys go in by \(.keyImport)")
}
