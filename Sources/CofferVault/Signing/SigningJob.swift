import CofferCrypto
import CofferJournal
import CofferPolicy

/// One thing to sign, parsed and checked. It holds all that the vault needs, and no secret.
package struct SigningJob<Output: Sendable>: Sendable {
    /// The signatures that one version of a key is to make.
    package typealias Part = (record: KeyRecord, requests: [DigestRequest])
    /// Gives the result, and the hash by which the journal knows it.
    package typealias Assembly = @Sendable (_ signatures: [[Signature]]) throws -> (output: Output, hash: String)

    package let subject: RequestSubject
    let parts: [Part]
    /// Puts verified signatures in place. They come in the order of the parts and their requests.
    let assemble: Assembly

    package init(
        _ action: JournalAction, intent: Intent, place: String? = nil, parts: [Part], assemble: @escaping Assembly
    ) {
        subject = RequestSubject(action, keys: parts.map { $0.record.key }, intent: intent, place: place)
        (self.parts, self.assemble) = (parts, assemble)
    }
}
