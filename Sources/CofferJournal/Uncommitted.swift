/// Signatures that have been made, and may not leave until their entries are durable. Only `Journal.commit` opens it.
package struct Uncommitted<Value: Sendable>: ~Copyable {
    fileprivate let value: Value
    fileprivate let entries: [JournalDraft]

    package init(_ value: Value, entries: [JournalDraft]) {
        self.value = value
        self.entries = entries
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

    /// The same without waiting, so that a few threads can have many requests share one commit.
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
