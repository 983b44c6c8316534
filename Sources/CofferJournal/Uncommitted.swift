import CofferEncoding
import CofferSecrets

/// Signatures that have been made, and may not leave until their entries are durable. Only `Journal.commit` opens it.
package struct Uncommitted<Value: Sendable>: ~Copyable {
    fileprivate let value: Value
    fileprivate let entries: [JournalDraft]

    package init(_ value: Value, entries: [JournalDraft]) {
        self.value = value
        self.entries = entries
    }

    /// The same, with the bytes that `encode` makes of the value in its first entry, encrypted, as `result`.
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
