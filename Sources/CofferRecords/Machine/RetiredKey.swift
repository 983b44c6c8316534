import CofferEnclave
import CofferEncoding
import CofferSystem

/// An enclave key that the wallet no longer uses, and that its device may still hold. Only its label is kept, which is
/// enough to destroy it.
package struct RetiredKey: Equatable, Sendable {
    package let spec: EnclaveSpec
    package let label: String
    /// The wallet folder that made the key. Only that folder may destroy it, since a copy of the folder would destroy a
    /// key that the original still needs.
    package let folder: FolderIdentity?

    package init(spec: EnclaveSpec, label: String, folder: FolderIdentity?) {
        (self.spec, self.label, self.folder) = (spec, label, folder)
    }

    var json: JSON {
        .members(["enclave": .string(spec.description), "label": .string(label), "folder": folder?.json])
    }
    package var warning: String { "a retired enclave key may still be in \(spec)" }

    /// What to do about a key that this folder is not known to have made.
    package var adviceElsewhere: String {
        "if this folder is a copy, the original needs that key; once no folder does, \(spec.stepsToDestroyKey(label: label))"
    }
}

extension RetiredKey {
    package init(_ field: JSONField) throws {
        let fields = try field.object()
        spec = try fields.required("enclave").parsed(by: EnclaveSpec.init(parsing:))
        label = try fields.required("label").string()
        folder = try fields["folder"].map(FolderIdentity.init(_:))
    }
}
