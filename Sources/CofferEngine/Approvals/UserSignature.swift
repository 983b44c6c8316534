import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords

/// A user's signature over a statement. Nothing else verifies one.
package enum UserSignature: Sendable {
    case ssh(SSHSignature)
    /// It counts only if it was made on a page of this origin.
    case passkey(PasskeyAssertion, at: WebOrigin)

    /// Reads the text that `ssh-keygen -Y sign` prints.
    package init(_ field: JSONField) throws {
        let text = try field.string()
        do {
            self = .ssh(try SSHSignature(parsing: text))
        } catch let error as CofferError {
            throw CofferError(.refused, cause: error.cause, advice: error.advice)
        }
    }

    /// What the journal keeps: all that is needed to check it again.
    var json: JSON {
        switch self {
        case .ssh(let signature): .string(signature.description)
        case .passkey(let assertion, _): assertion.json
        }
    }

    /// The one of `keys` that has signed the statement in this namespace, if any has. It throws `refused` if a
    /// passkey among them answered otherwise than it must.
    func key(among keys: [UserKey], signing statement: [UInt8], namespace: String) throws -> UserKey? {
        switch self {
        case .ssh(let signature):
            return keys.contains(.ssh(signature.key)) && signature.isValid(for: statement, namespace: namespace)
                ? .ssh(signature.key) : nil
        case .passkey(let assertion, let origin):
            for case .passkey(let passkey) in keys where passkey.id == assertion.credentialID {
                let challenge = SHA256.hash(Array("\(namespace)\n".utf8) + statement).bytes
                try assertion.verify(by: passkey, challenge: challenge, origin: origin)
                return .passkey(passkey)
            }
            return nil
        }
    }

    /// What is left to check under the journal's lock, once `key` is known to have signed.
    func preconditions(for key: UserKey) -> [any AppendPrecondition] {
        guard case (.passkey(let assertion, _), .passkey(let passkey)) = (self, key) else { return [] }
        return [PasskeyCounter(of: passkey, in: assertion)]
    }
}
