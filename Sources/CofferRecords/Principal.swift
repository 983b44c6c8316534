import CofferCrypto
import CofferEncoding

/// Who asks for something: the operator, who holds the passphrase; a client, which the policy binds; or a user,
/// whom their role binds.
public struct Principal: Hashable, Sendable {
    package enum Identity: Hashable, Sendable {
        case `operator`
        case client(String)
        case user(String, User.Role)
        /// Someone who has proved nothing yet, and may only sign in or enrol.
        case stranger
    }

    package let identity: Identity
    /// What the client calls this request, for finding it in the journal.
    package let requestID: String?
    /// Whom the client says that the request is for. A limit `by` subject keeps a window for each.
    package private(set) var subject: String?
    /// The hash of the token or certificate that proved the client, if one did. It must still be the client's when a
    /// signature is committed.
    private var proof: [UInt8]?

    /// Whoever holds the passphrase. The policy does not bind them.
    public static let `operator`: Principal = Principal(.operator)

    /// A client, who gets nothing that the policy does not allow.
    public static func client(_ name: String, requestID: String? = nil) -> Principal {
        Principal(.client(name), requestID: requestID)
    }

    /// `proof` is the hash of a token, or of a certificate's DER.
    package init(_ identity: Identity, requestID: String? = nil, provenBy proof: [UInt8]? = nil) {
        (self.identity, self.proof) = (identity, proof)
        self.requestID = requestID.map { String(decoding: $0.utf8.prefix(200), as: UTF8.self) }
    }

    /// The same principal, asking on behalf of a subject such as a customer's id, which has 1 to 200 bytes of printable text.
    public func on(behalfOf subject: String) throws -> Principal {
        guard (1...200).contains(subject.utf8.count), subject.trimmed.printable == subject,
            !subject.contains("\u{FFFD}")
        else {
            throw CofferError(
                .badInput, "the subject cannot be \(subject.quoted)",
                hint: "use 1 to 200 bytes of printable UTF-8, with no space at an end")
        }
        var principal = self
        principal.subject = subject
        return principal
    }

    package var isOperator: Bool { identity == .operator }
    /// The client's name; nil for anyone else.
    package var client: String? { if case .client(let name) = identity { name } else { nil } }
    /// The user's name; nil for anyone else.
    package var user: String? { if case .user(let name, _) = identity { name } else { nil } }
    /// The user's role; nil for anyone else.
    package var role: User.Role? { if case .user(_, let role) = identity { role } else { nil } }

    /// `hash` is that of a token, or of a certificate's DER.
    package func proven(by hash: [UInt8]) -> Principal {
        var principal = self
        principal.proof = hash
        return principal
    }

    /// The user whom a stranger's request has turned out to come from.
    package func proven(as user: User) -> Principal {
        Principal(.user(user.name, user.role), requestID: requestID, provenBy: user.tokenHash)
    }

    /// Refuses a principal whose token or certificate has been replaced since it was shown.
    func checkProof(in snapshot: Snapshot) throws {
        guard let proof else { return }
        let index = snapshot.credentials
        guard (index.tokens[proof] ?? index.certificates[proof])?.identity != identity else { return }
        throw CofferError(.refused, "the token or certificate has been replaced", hint: "use the new one")
    }
}
