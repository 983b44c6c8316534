/// What a request would do if it were signed. The journal records it, and the policy judges it.
package protocol Intent: Sendable {
    /// An object of bounded size.
    var json: JSON { get }
    /// What the journal records once the request is signed, which may say more than it does of a refusal.
    var signedJSON: JSON { get }
    var deed: Deed { get }
}

extension Intent {
    package var signedJSON: JSON { json }

    /// Unless an intent says what it is to the policy, no rule allows it.
    package var deed: Deed { .uncovered }
}

/// One thing to sign, parsed and checked, with all that the pipeline needs and no secret.
package struct SigningJob<Output: Sendable>: Sendable {
    /// The signatures that one version of a key is to make.
    package struct Part: Sendable {
        package let record: KeyRecord
        package let requests: [DigestRequest]

        package init(_ record: KeyRecord, _ requests: [DigestRequest]) {
            self.record = record
            self.requests = requests
        }
    }

    /// The result, and the hash by which the journal knows it.
    package typealias Assembly = @Sendable (_ signatures: [[Signature]]) throws -> (output: Output, hash: String)

    package let action: JournalAction
    package let intent: any Intent
    /// Never empty. There are several only where a PSBT spends from several versions of a key.
    package let parts: [Part]
    /// Puts verified signatures in place. They come in the order of the parts and their requests.
    package let assemble: Assembly
    /// Where the job stands in a batch, such as `line 3`, for an error to name.
    package var place: String?

    package init(_ action: JournalAction, intent: any Intent, parts: [Part], assemble: @escaping Assembly) {
        self.action = action
        self.intent = intent
        self.parts = parts
        self.assemble = assemble
    }
}
