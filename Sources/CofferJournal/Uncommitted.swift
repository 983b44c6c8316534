import CofferEncoding
import CofferSecrets

/// Signatures that have been made, and must not be released until their journal entries are durable. Only
/// `Journal.commit` can take the value out.
package struct Uncommitted<Value: Sendable>: ~Copyable {
    fileprivate let value: Value
    fileprivate let entries: [JournalDraft]

    package init(_ value: Value, entries: [JournalDraft]) {
        self.value = value
        self.entries = entries
    }

    /// Stores the value in the first entry, encoded and encrypted, as its member `result`. A request that is repeated
    /// with the same idempotency key is answered from there.
    package func keeping(_ encode: (Value) -> [UInt8], under key: SymmetricKey) throws -> Uncommitted {
        var entries = entries
        let sealed = try encode(value).withUnsafeBytes { try key.seal($0) }
        entries[0].annotations.append(JSON.Member("result", .string(sealed.base64)))
        return Uncommitted(value, entries: entries)
    }
}

extension Journal {
    /// Returns the value once its entries are durable. If a precondition or the store fails, the value is dropped.
    package func commit<Value>(_ signed: consuming Uncommitted<Value>, if preconditions: [any AppendPrecondition])
        throws -> Value
    {
        try append(AppendRequest(signed.entries, preconditions: preconditions))
        return signed.value
    }

    /// Like `commit(_:if:)`, but returns at once. A few threads can then put many requests into one commit.
    ///
    /// `completion` runs on the thread that commits, so it must not wait for anything.
    package func commit<Value>(
        _ signed: consuming Uncommitted<Value>, if preconditions: [any AppendPrecondition],
        completion: @escaping @Sendable (Result<Value, any Error>) -> Void
    ) {
        let value = signed.value
        append(AppendRequest(signed.entries, preconditions: preconditions)) { completion($0.map { value }) }
    }
}
