import CofferEncoding
import CofferPolicy
import CofferRecords

/// What a request is about, as far as that is known yet. It is what the policy judges, and what a refusal records.
package struct RequestSubject: Sendable {
    package let action: JournalAction
    /// The keys that would sign. There are several only where a PSBT spends from several versions of one.
    package let keys: [Key]
    package let intent: Intent?
    /// Where the request stands in a batch, such as `line 3`, for an error to name.
    package let place: String?

    package init(_ action: JournalAction, keys: [Key], intent: Intent?, place: String? = nil) {
        (self.action, self.keys, self.intent, self.place) = (action, keys, intent, place)
    }

    package init(_ action: JournalAction, key: Key? = nil, intent: Intent? = nil, place: String? = nil) {
        self.init(action, keys: key.map { [$0] } ?? [], intent: intent, place: place)
    }

    /// Runs a check, and turns its refusal into a `JournalledRefusal`.
    package func refusing<Value>(_ principal: Principal, _ check: () throws -> Value) throws -> Value {
        try Self.refusing(self, principal, check)
    }

    /// The same, for a subject that is costly to make, or that the check itself learns more of.
    package static func refusing<Value>(
        _ subject: @autoclosure () -> RequestSubject, _ principal: Principal, _ check: () throws -> Value
    ) throws -> Value {
        do {
            return try check()
        } catch let error as CofferError
            where error.code == .refused || error.code == .notFound && !principal.isOperator
        {
            // To a client, a key that it may not see is `notFound`, so that counts as a refusal too.
            throw subject().refusal(error, of: principal)
        }
    }

    package func refusal(_ error: CofferError, of principal: Principal) -> JournalledRefusal {
        let details = JSON.members(["reason": .string(String(error.message.prefix(1000))), "intent": intent?.json])
        return JournalledRefusal(
            place.map(error.at) ?? error,
            entry: JournalDraft(action, outcome: .refused, key: keys.first, by: principal, details: details))
    }
}
