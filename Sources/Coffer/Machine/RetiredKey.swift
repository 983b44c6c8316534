import CofferSystem

/// An enclave key that the wallet is done with, and that its device may still hold. Its blob is not kept.
struct RetiredKey: Equatable, Sendable {
    let spec: EnclaveSpec
    let label: String
    /// The folder that made it, which alone may destroy it.
    let folder: FolderIdentity?

    var json: JSON { .members(["enclave": .string(spec.description), "label": .string(label), "folder": folder?.json]) }
    var warning: String { "a retired enclave key may still be in \(spec)" }

    /// What to do about a key that this folder is not known to have made.
    var adviceElsewhere: String {
        "if this folder is a copy, the original needs that key; once no folder does, \(spec.stepsToDestroyKey(label: label))"
    }
}

extension RetiredKey {
    init(_ field: JSONField) throws {
        let fields = try field.object()
        spec = try fields.required("enclave").parsed(by: EnclaveSpec.init(parsing:))
        label = try fields.required("label").string()
        folder = try fields["folder"].map(FolderIdentity.init(_:))
    }
}
