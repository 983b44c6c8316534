import CofferEncoding

/// Descriptors as wallets export them and people paste them: wrapped over lines, with comments between, and with the
/// receive and change branches written apart.
enum DescriptorText {
    /// The one descriptor that the text amounts to, with no checksum. Each checksum that was there is checked.
    static func body(of text: String) throws -> String {
        let descriptors = split(text)
        guard !descriptors.contains(where: holdsPrivateKey) else {
            throw CofferError.descriptor(
                "holds a private key",
                hint: "export it with public keys only; private keys go in by \(.keyImport)")
        }
        let bodies = try descriptors.map(DescriptorChecksum.body)
        guard let first = bodies.first else { throw CofferError.descriptor("is empty") }
        guard first.contains("(") else {
            throw CofferError.descriptor("begins with text that is no descriptor", hint: "put # before a comment")
        }
        if bodies.dropFirst().allSatisfy(Set([first] + branches(of: first)).contains) { return first }
        guard bodies.count == 2, let joined = joining(receive: first, change: bodies[1]) else {
            // A syntax error in one of the descriptors is the more likely cause, so report that first.
            for body in bodies.prefix(3) { _ = try DescriptorParser.parse(body) }
            throw CofferError(
                .badInput, "there are \(bodies.count) descriptors, which are not the two branches of one",
                hint: "give one descriptor, or its receive and change descriptors in that order")
        }
        return joined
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

    /// A descriptor ends with the line on which its brackets close, unless its checksum goes on below.
    private static func split(_ text: String) -> [String] {
        var descriptors: [[UInt8]] = []
        var depth = 0
        for line in text.split(whereSeparator: \.isNewline) {
            let piece = Array(line.utf8).withoutSpaces.filter { !"\"`".utf8.contains($0) }
            let opened = piece.count { $0 == UInt8(ascii: "(") }
            let isComment = piece.first == UInt8(ascii: "#") && !isChecksum(line)
            guard !piece.isEmpty, !isComment else { continue }
            if descriptors.isEmpty || (depth == 0 && opened > 0) { descriptors.append([]) }
            descriptors[descriptors.count - 1] += piece
            depth += opened - piece.count { $0 == UInt8(ascii: ")") }
        }
        return descriptors.map { String(decoding: $0, as: UTF8.self) }
    }

    private static func isChecksum(_ line: Substring) -> Bool {
        let rest = String(line).trimmed.utf8.dropFirst()
        return rest.count == DescriptorChecksum.length && rest.allSatisfy(Bech32.alphabet.contains)
    }

    /// Detects a WIF or an xprv by its length and prefix, so that it is never decoded into memory that is not wiped.
    private static func holdsPrivateKey(_ descriptor: String) -> Bool {
        descriptor.utf8.split { !$0.isASCIIDigit && !$0.isASCIILetter }.contains { word in
            let isWIF = (51...52).contains(word.count) && word.contains { Hex.value(of: $0) == nil }
            return isWIF && word.prefix(1).allSatisfy("5KL9c".utf8.contains)
                || word.dropFirst().starts(with: "prv".utf8)
        }
    }
}
