import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferVault

/// Changes the state of a key. Returns the versions that it applied to, as `NAME@VERSION`, newest first.
package enum KeyStateRequest: ChangeRequest {
    /// A bare name means every version.
    case disable(String)
    /// A bare name means the newest version.
    case enable(String)
    case delete(String, withoutBackup: Bool)

    package func grant(in context: RequestContext) throws -> JSON? {
        switch self {
        case .disable: nil
        case .enable(let reference): try JournalAction.keyEnable.granting(["key": context.version(named: reference)])
        case .delete(let reference, let withoutBackup):
            try JournalAction.keyDelete.granting([
                "key": context.version(named: reference), "withoutBackup": .bool(withoutBackup),
            ])
        }
    }

    package func apply(in context: RequestContext) throws -> [String] {
        let keys = context.vault.keys(for: context.principal)
        return switch self {
        case .disable(let reference): try keys.disable(reference)
        case .enable(let reference): [try keys.enable(reference)]
        case .delete(let reference, let withoutBackup): [try keys.delete(reference, withoutBackup: withoutBackup)]
        }
    }
}

/// Gives a key as the JSON of a keystore, encrypted under a password.
package struct ExportKeyRequest: ChangeRequest {
    let reference: String
    let password: SecretBytes

    package init(_ reference: String, password: SecretBytes) {
        (self.reference, self.password) = (reference, password)
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        try context.vault.keys(for: context.principal).checkExport(of: reference, password: password)
        return try JournalAction.keyExport.granting(["key": context.version(named: reference)])
    }

    package func apply(in context: RequestContext) throws -> String {
        try context.vault.keys(for: context.principal).export(reference, password: password)
    }
}

extension RequestContext {
    /// Resolves a reference to `NAME@VERSION`, so that an approval cannot be used on a later version. It reads only the
    /// manifest, so it also works for a key whose item is lost.
    fileprivate func version(named reference: String) throws -> JSON {
        let parsed = try KeyReference(parsing: reference)
        let history = try records.snapshot().manifest.history(of: parsed.name)
        return "\(parsed.name)@\(parsed.version ?? history.newest ?? history.last)"
    }
}
