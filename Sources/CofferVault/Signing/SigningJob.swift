import CofferCrypto
import CofferJournal
import CofferPolicy

/// One thing to sign, parsed and checked. It holds all that the vault needs, and no secret.
package struct SigningJob<Output: Sendable>: Sendable {
    /// The signatures that one version of a key is to make.
    package typealias Part = (record: KeyRecord, requests: [DigestRequest])
    /// Builds the result from the signatures, and returns it with the hash that its journal entry records.
    package typealias Assembly = @Sendable (_ signatures: [[Signature]]) throws -> (output: Output, hash: String)

    package let operation: RequestOperation
    let parts: [Part]
    /// It is called with verified signatures, in the order of the parts and of their requests.
    let assemble: Assembly

    package init(
        _ action: JournalAction, intent: Intent, place: String? = nil, parts: [Part], assemble: @escaping Assembly
    ) {
        operation = RequestOperation(action, keys: parts.map { $0.record.key }, intent: intent, place: place)
        (self.parts, self.assemble) = (parts, assemble)
    }
}
