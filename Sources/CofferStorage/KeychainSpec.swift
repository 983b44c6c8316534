import CofferEncoding

/// Where a wallet keeps its items: `sqlite`, `postgresql://…`, `secret-service` or `apple`.
public struct KeychainSpec: Hashable, Sendable, CustomStringConvertible {
    package enum Kind: String, Sendable, CaseIterable {
        case sqlite
        case postgresql
        case secretService = "secret-service"
        case apple
    }

    package let kind: Kind
    let uri: PostgresURI?

    /// The whole spec, to be stored. It may hold a database password, so show `description` instead.
    package var text: String { uri?.text ?? kind.rawValue }

    /// Whether the journal and the locks lie in the wallet's folder, so that no second folder can share the wallet.
    package var isForOneFolder: Bool { kind != .postgresql }

    /// Two SQLite files in the wallet's folder.
    public static let sqlite: KeychainSpec = KeychainSpec(kind: .sqlite)

    private init(kind: Kind, uri: PostgresURI? = nil) {
        self.kind = kind
        self.uri = uri
    }

    /// Parses a spec without opening the keychain. Throws `usage` if it names no keychain.
    public init(parsing text: String) throws {
        let spec = text.trimmed
        if let uri = try PostgresURI(spec) {
            self.init(kind: .postgresql, uri: uri)
        } else if let kind = Kind(rawValue: spec.lowercased()), kind != .postgresql {
            self.init(kind: kind)
        } else {
            throw Self.unknown(spec)
        }
    }

    /// The spec without its password or any other parameter, fit for a log.
    public var description: String { uri?.description ?? kind.rawValue }

    /// The spec that a new wallet, or a machine that joins one, stores. A PostgreSQL URI is `refused` if it holds a
    /// password, and gets `sslmode=verify-full` if it may lead to another host and has no `sslmode`.
    package func forNewWallet() throws -> KeychainSpec {
        #if Postgres
            if let uri { return KeychainSpec(kind: kind, uri: try uri.forNewWallet()) }
        #endif
        return self
    }

    private static func unknown(_ spec: String) -> CofferError {
        // The error shows only the first word, because the rest may be a mistyped URI that holds a password.
        let word = String(decoding: spec.utf8.prefix { $0.isASCIILetter || $0 == UInt8(ascii: "-") }, as: UTF8.self)
        let shown = word.utf8.count < spec.utf8.count ? word + "…" : word
        let hint =
            switch word.lowercased().nearest(in: Kind.allCases.map(\.rawValue)) {
            case Kind.postgresql.rawValue: "write it as postgresql://USER@HOST/DATABASE"
            case let name?: "did you mean \(name)?"
            case nil: "use sqlite, postgresql://USER@HOST/DATABASE, secret-service or apple"
            }
        return CofferError(.usage, "there is no keychain \(shown.quoted)", hint: hint)
    }
}
