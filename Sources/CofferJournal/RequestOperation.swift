import CofferEncoding
import CofferPolicy
import CofferRecords

/// The action, keys and intent of a request, as far as they are known yet. The policy judges these, and a refusal
/// records them.
package struct RequestOperation: Sendable {
    package let action: JournalAction
    /// The keys that would sign. There are several only if a PSBT spends from several versions of one key.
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

    /// Runs `check`. If it refuses the request, the error is rethrown as a `JournalledRefusal` that records this
    /// operation.
    package func refusing<Value>(_ principal: Principal, _ check: () throws -> Value) throws -> Value {
        try Self.refusing(self, principal, check)
    }

    /// Like `refusing(_:_:)`, but the operation is made only if `check` refuses. Use it if that is costly to make, or
    /// if `check` fills in part of it.
    package static func refusing<Value>(
        _ operation: @autoclosure () -> RequestOperation, _ principal: Principal, _ check: () throws -> Value
    ) throws -> Value {
        do {
            return try check()
        } catch let error as CofferError
            where error.code == .refused || error.code == .notFound && !principal.isOperator
        {
            // To a client, a key that it may not see is `notFound`, so that counts as a refusal too.
            throw operation().refusal(error, of: principal)
        }
    }

    package func refusal(_ error: CofferError, of principal: Principal) -> JournalledRefusal {
        let details = JSON.members(["reason": .string(String(error.message.prefix(1000))), "intent": intent?.json])
        return JournalledRefusal(
            place.map(error.at) ?? error,
            entry: JournalDraft(action, outcome: .refused, key: keys.first, by: principal, details: details))
    }
}
