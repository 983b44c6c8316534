import CofferEncoding
import CofferSystem

/// An RFC 7512 URI that names a module and one of its tokens.
///
/// Errors never quote a value from the URI, since a PIN may have been typed anywhere in it.
struct PKCS11URI: Hashable, Sendable {
    /// The attributes that select a token.
    enum Attribute: String, Sendable, CaseIterable {
        case token, serial, manufacturer, model
        case slotID = "slot-id"
    }

    /// The URI without its `pkcs11:` scheme.
    let text: String
    let modulePath: String
    let wanted: [Attribute: String]

    init(parsing text: String) throws {
        let halves = text.split(separator: "?", maxSplits: 1, omittingEmptySubsequences: false)
        try Self.refusePIN(in: text)
        var (path, query) = (
            try Self.attributes(in: halves[0], separator: ";"),
            try Self.attributes(in: halves.dropFirst().first ?? "", separator: "&")
        )
        let wanted = Attribute.allCases.reduce(into: [:]) { $0[$1] = path.removeValue(forKey: $1.rawValue) }
        let modulePath = query.removeValue(forKey: "module-path")
        if let name = (Array(path.keys) + query.keys).min() { throw Self.misplaced(name) }
        guard let modulePath, modulePath.hasPrefix("/") else {
            throw Self.malformed("has no module-path, or one that is not absolute")
        }
        guard wanted[.slotID].map({ UInt($0).map(String.init) == $0 }) ?? true else {
            throw Self.malformed("has a slot-id that is not a plain decimal number")
        }
        (self.text, self.modulePath, self.wanted) = (text, modulePath, wanted)
    }

    private static func refusePIN(in text: String) throws {
        // Search the whole text: after a mistyped separator, a PIN would be read as part of another value and be
        // stored.
        let words = text.lowercased().split { !$0.isLetter && $0 != "-" && $0 != "=" }
        guard !words.contains(where: { ["pin-value", "pin-source", "pin="].contains(where: $0.hasPrefix) }) else {
            throw CofferError(
                .usage, "the PKCS#11 URI has a PIN or its source, but other users can read arguments",
                advice: "leave out pin-value and pin-source, and give the PIN \(.asPassphrase)")
        }
    }

    private static func attributes(in part: Substring, separator: Character) throws -> [String: String] {
        var attributes: [String: String] = [:]
        for attribute in part.split(separator: separator) {
            let halves = attribute.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
            guard halves.count == 2, !halves[1].isEmpty else { throw malformed("has a part that is not NAME=VALUE") }
            guard
                attributes.updateValue(try unescaped(halves[1]), forKey: String(halves[0]).trimmed.lowercased()) == nil
            else { throw malformed("has an attribute twice") }
        }
        return attributes
    }

    private static func unescaped(_ value: Substring) throws -> String {
        let pieces = value.utf8.split(separator: UInt8(ascii: "%"), omittingEmptySubsequences: false)
        var bytes = Array(pieces[0])
        for piece in pieces.dropFirst() {
            let digits = piece.prefix(2).compactMap(Hex.value)
            guard digits.count == 2 else { throw malformed("has a % that is not followed by two hex digits") }
            bytes += [digits[0] << 4 | digits[1]] + piece.dropFirst(2)
        }
        guard let text = String(validating: bytes, as: UTF8.self), !bytes.contains(0) else {
            throw malformed("has a value that is not text")
        }
        return text
    }

    private static func misplaced(_ name: String) -> CofferError {
        switch name {
        case "object", "id", "type": malformed("names an object by \(name), but Coffer makes its own keys")
        case "module-name": malformed("has module-name where Coffer needs module-path")
        case "module-path": malformed("has module-path before the question mark")
        case _ where Attribute(rawValue: name) != nil: malformed("has \(name) after the question mark")
        default:
            malformed(
                "has an attribute that is not \((Attribute.allCases.map(\.rawValue) + ["module-path"]).listed(with: "or"))"
            )
        }
    }

    private static func malformed(_ problem: String) -> CofferError {
        CofferError(
            .usage, "the PKCS#11 URI \(problem)",
            hint: "write 'pkcs11:token=NAME?module-path=/path/to/library.so', in quotes for the shell")
    }

    /// Lists the modules that are registered with p11-kit, except its trust module, which holds only certificates.
    static func findModules(under root: String) -> [Finding] {
        let files = ["/etc/pkcs11/modules", "/usr/share/p11-kit/modules"].flatMap { folder in
            ((try? Path.names(in: root + folder)) ?? []).filter {
                $0.hasSuffix(".module") && $0 != "p11-kit-trust.module"
            }
            .map { Path.join(root + folder, $0) }
        }
        let libraries = files.compactMap { file in
            let text = String(decoding: (try? File(path: file).readAll(limit: .keyFile)) ?? [], as: UTF8.self)
            return text.split(whereSeparator: \.isNewline).first { $0.hasPrefix("module:") }
                .map { String($0.dropFirst("module:".count)).trimmed.printable }
        }
        return libraries.isEmpty
            ? [Finding(.fine, "no PKCS#11 module is registered with p11-kit")]
            : Set(libraries).sorted().map { Finding(.fine, "there is a PKCS#11 module \($0)") }
    }
}
