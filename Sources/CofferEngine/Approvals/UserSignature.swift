import CofferCrypto
import CofferEncoding
import CofferRecords

/// A user's signature over a statement. Nothing else verifies one.
package enum UserSignature: Sendable {
    case ssh(SSHSignature)

    /// Reads what a request's `signature` holds: the text that `ssh-keygen -Y sign` prints.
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
        }
    }

    /// The one of `keys` that has signed the statement in this namespace, if any has.
    func key(among keys: [UserKey], signing statement: [UInt8], namespace: String) -> UserKey? {
        switch self {
        case .ssh(let signature):
            keys.contains(.ssh(signature.key)) && signature.isValid(for: statement, namespace: namespace)
                ? .ssh(signature.key) : nil
        }
    }
}
