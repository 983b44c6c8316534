import CofferEncoding
import CofferRecords

extension Manifest {
    /// The record, with the state that the manifest gives its key. It is nil if an interrupted command left the key
    /// half made or half deleted.
    package func applied(to record: KeyRecord) throws -> KeyRecord? {
        let history = history(of: record.key.name)
        guard !history.deleted.contains(record.key.version) else {
            throw CofferError(
                .damaged, "the key \(record.key.reference) was deleted, and its item has been put back",
                advice:
                    "find out what wrote to the keychain; \(.keyDeletion, record.key.reference) removes it again")
        }
        guard history.has(record.key.version) else { return nil }
        var record = record
        record.key.state = history.disabled.contains(record.key.version) ? .disabled : .active
        return record
    }

    package func requireActive(_ key: Key) throws {
        let history = history(of: key.name)
        guard history.has(key.version) else { throw CofferError.noKey(key.reference) }
        guard !history.disabled.contains(key.version) else {
            throw CofferError(
                .refused, "the key \(key.reference) is disabled", advice: "\(.enableKey, key.reference)")
        }
    }

    /// A version that was rotated out still signs, so that it can be swept, but new payments must not be led to it.
    package func requireNewest(_ key: Key) throws {
        guard key.version < history(of: key.name).last else { return }
        throw CofferError(
            .refused, "the key \(key.reference) was rotated out, and gives no new addresses",
            hint:
                "use the newest version, rotating the key if that was deleted, or ask for an address of the old version by its index"
        )
    }
}

extension CofferError {
    package static func noKey(_ reference: String) -> CofferError {
        CofferError(.notFound, "there is no key \(reference.quoted)", advice: "\(.listKeys)")
    }
}
