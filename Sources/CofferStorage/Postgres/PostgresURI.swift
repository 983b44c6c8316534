import CofferEncoding

/// A libpq connection URI, parsed only as far as is needed to keep its password out of messages.
struct PostgresURI: Hashable, Sendable, CustomStringConvertible {
    let text: String
    /// The user, hosts and database, with no password and no parameters.
    let description: String

    /// Returns nil if `spec` has another scheme.
    ///
    /// If a password has an unescaped `@` or `/`, libpq reads the rest of it as a host or database, which it would look
    /// up and quote in errors. So this throws unless the URI can be split in only one way.
    init?(_ spec: String) throws {
        let bytes = Array(spec.utf8)
        let start = String(decoding: bytes.prefix(13), as: UTF8.self).lowercased()
        guard let scheme = ["postgresql://", "postgres://"].first(where: start.hasPrefix) else { return nil }
        let rest = bytes.dropFirst(scheme.utf8.count)
        guard rest.allSatisfy({ $0 >= 0x20 && $0 != 0x7F }) else { throw Self.malformed("has a control character") }

        let halves = Self.withoutFreeParameters(rest).split(
            separator: UInt8(ascii: "@"), omittingEmptySubsequences: false)
        let credentials = halves.count > 1 ? halves[0] : []
        let user = credentials.prefix { $0 != UInt8(ascii: ":") }
        let place = (halves.last ?? []).prefix { $0 != UInt8(ascii: "?") }
        let hosts = place.prefix { $0 != UInt8(ascii: "/") }.split(separator: UInt8(ascii: ","))
        guard halves.count <= 2, !credentials.contains(where: "/?".utf8.contains) else {
            throw Self.malformed("has an @, / or ? where it could be part of a password")
        }
        guard hosts.allSatisfy(Self.hasPlainPort) else { throw Self.malformed("has a port that is not a number") }
        // If the `?` was mistyped, the parameters would be read as part of the name before them, and a password among
        // them would be shown.
        let names = String(decoding: user + place, as: UTF8.self).lowercased().utf8
        let hasSetting = names.indices.contains { names[$0...].starts(with: "password%3d".utf8) }
        guard !hasSetting, !names.contains(where: "=&;".utf8.contains) else {
            throw Self.malformed("has a parameter that does not follow a ?")
        }

        text = scheme + String(decoding: rest, as: UTF8.self)
        let shown = user.isEmpty ? place : user + [UInt8(ascii: "@")] + place
        description = scheme + String(decoding: shown, as: UTF8.self).printable
    }

    /// Cuts the URI at the first parameter, such as `user`, whose value can safely hold an unescaped `@`.
    private static func withoutFreeParameters(_ uri: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        let names = ["user=", "password=", "passfile=", "sslpassword=", "sslcert=", "sslkey=", "sslrootcert="]
        let query = uri.drop { $0 != UInt8(ascii: "/") }.drop { $0 != UInt8(ascii: "?") }.dropFirst()
        let free = query.split(separator: UInt8(ascii: "&")).first { parameter in
            names.contains { parameter.starts(with: $0.utf8) }
        }
        return uri[..<(free?.startIndex ?? uri.endIndex)]
    }

    private static func hasPlainPort(_ host: ArraySlice<UInt8>) -> Bool {
        let afterAddress = host.first == UInt8(ascii: "[") ? host.drop { $0 != UInt8(ascii: "]") } : host
        return afterAddress.drop { $0 != UInt8(ascii: ":") }.dropFirst().allSatisfy(\.isASCIIDigit)
    }

    static func malformed(_ problem: String) -> CofferError {
        CofferError(
            .usage, "the PostgreSQL URI \(problem)",
            hint: "write postgresql://USER@HOST:PORT/DATABASE?NAME=VALUE; inside a part, write @ as %40, / as %2F, "
                + "? as %3F, & as %26, ; as %3B, = as %3D and % as %25")
    }
}
