import CofferEnclave
import CofferEncoding

/// A TPM or token that holds named keys, and how this machine reaches it.
package struct AttachedDevice: Equatable, Sendable {
    package let spec: EnclaveSpec
    /// A token's PIN, sealed. It is nil for a TPM, which guards each key with a secret of its own.
    package let sealedPIN: [UInt8]?

    package init(spec: EnclaveSpec, sealedPIN: [UInt8]?) {
        (self.spec, self.sealedPIN) = (spec, sealedPIN)
    }

    var json: JSON { .members(["enclave": .string(spec.description), "pin": sealedPIN.map { .string($0.base64) }]) }
}

extension AttachedDevice {
    package init(_ field: JSONField) throws {
        let fields = try field.object()
        spec = try fields.required("enclave").parsed(by: EnclaveSpec.init(parsing:))
        sealedPIN = try fields["pin"]?.base64()
    }
}
