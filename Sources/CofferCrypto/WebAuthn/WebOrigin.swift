import CofferEncoding

/// The scheme, host and port of a web page, to which a browser binds every use of a passkey.
package struct WebOrigin: Hashable, Sendable, CustomStringConvertible {
    /// In lower case. It is also WebAuthn's relying party id.
    package let host: String
    /// The origin as a browser writes it: in lower case, and without the scheme's own port.
    package let description: String

    /// Reads a URL with no path. Browsers offer passkeys only under a host name, and only over HTTPS or on localhost.
    package init(parsing url: String) throws {
        func reject(_ problem: String, hint: String = "write it like https://coffer.example.com") -> CofferError {
            CofferError(.usage, "the URL \(problem)", hint: hint)
        }
        let text = url.trimmed.lowercased()
        guard let scheme = ["https", "http"].first(where: { text.hasPrefix($0 + "://") }) else {
            throw reject("does not begin with https://")
        }
        let rest = text.dropFirst(scheme.count + 3)
        let authority = rest.prefix { $0 != "/" }
        guard ["", "/", "/console"].contains(rest[authority.endIndex...]) else { throw reject("has a path") }
        let host = String(authority.prefix { $0 != ":" })
        let labels = host.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
        guard !host.hasPrefix("["), labels.last?.first?.isASCIIDigit != true else {
            throw reject("names an IP address, which cannot have passkeys", hint: "use a host name; localhost will do")
        }
        let letters = Set("abcdefghijklmnopqrstuvwxyz0123456789-".utf8)
        guard labels.allSatisfy({ !$0.isEmpty && $0.allSatisfy(letters.contains) }) else {
            throw reject(
                "has no plain host name", hint: "use letters, digits, hyphens and dots, and else the xn-- form")
        }
        guard scheme == "https" || host == "localhost" || host.hasSuffix(".localhost") else {
            throw reject("is plain HTTP, over which only localhost can have passkeys", hint: "use an https:// URL")
        }
        let usualPort: UInt16 = scheme == "https" ? 443 : 80
        let digits = authority.dropFirst(host.count)
        guard let port = digits.isEmpty ? usualPort : UInt16(digits.dropFirst()), port != 0 else {
            throw reject("has a port that is not from 1 to 65535")
        }
        self.host = host
        description = "\(scheme)://\(host)" + (port == usualPort ? "" : ":\(port)")
    }
}
