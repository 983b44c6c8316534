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

    /// The terms name the version, so that an approval cannot be used on a later one.
    package func grant(in context: RequestContext) throws -> JSON? {
        let keys = context.vault.keys(for: context.principal)
        return switch self {
        case .disable: nil
        case .enable(let reference):
            try JournalAction.keyEnable.granting(["key": .string(keys.checkEnable(of: reference))])
        case .delete(let reference, let withoutBackup):
            try JournalAction.keyDelete.granting([
                "key": .string(keys.checkDelete(of: reference, withoutBackup: withoutBackup)),
                "withoutBackup": .bool(withoutBackup),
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
        let version = try context.vault.keys(for: context.principal).checkExport(of: reference, password: password)
        return JournalAction.keyExport.granting(["key": .string(version)])
    }

    package func apply(in context: RequestContext) throws -> String {
        try context.vault.keys(for: context.principal).export(reference, password: password)
    }
}
