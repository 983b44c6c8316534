import CofferCrypto
import CofferEncoding

/// Who asks for something: the operator, who holds the passphrase, or a client, which the policy binds.
public struct Principal: Hashable, Sendable {
    package enum Identity: Hashable, Sendable {
        case `operator`
        case client(String)
    }

    package let identity: Identity
    /// What the client calls this request, for finding it in the journal.
    package let requestID: String?
    /// The hash of the token or certificate that proved the client, if one did. It must still be the client's when a
    /// signature is committed.
    private var proof: [UInt8]?

    /// Whoever holds the passphrase. The policy does not bind them.
    public static let `operator`: Principal = Principal(identity: .operator, requestID: nil)

    /// A client, who gets nothing that the policy does not allow.
    public static func client(_ name: String, requestID: String? = nil) -> Principal {
        Principal(
            identity: .client(name), requestID: requestID.map { String(decoding: $0.utf8.prefix(200), as: UTF8.self) })
    }

    package var isOperator: Bool { identity == .operator }
    /// The client's name; nil for anyone else.
    package var client: String? { if case .client(let name) = identity { name } else { nil } }

    /// `hash` is that of a token, or of a certificate's DER.
    package func proven(by hash: [UInt8]) -> Principal {
        Principal(identity: identity, requestID: requestID, proof: hash)
    }

    /// Refuses a client whose token or certificate has been replaced since it was shown.
    func checkProof(in manifest: Manifest) throws {
        guard let proof, let listed = manifest.clients.first(where: { $0.name == client }),
            ![listed.tokenHash, listed.former?.hash, listed.certificate?.bytes].contains(proof)
        else { return }
        throw CofferError(.refused, "the client's token or certificate has been replaced", hint: "use the new one")
    }
}
