import CofferEncoding
import CofferStorage
import CofferSystem

/// A cache of records whose MACs have been checked, with the bytes that they were read from.
///
/// Every request still reads its items from the keychain. If the bytes have not changed, the cache saves checking and
/// parsing them again, which would cost a tenth of a signature. Nothing here is secret: a key's record holds only
/// envelopes.
final class CheckedRecords: Sendable {
    private static let maxRecords: Int = 512
    private static let maxRecordBytes: Int = 8192

    private let records: Lock<[ItemName: (data: [UInt8], record: any Record)]> = Lock([:])

    /// Returns the cached record if `data` is unchanged, and otherwise calls `check` and caches its result.
    func record<Value: Record>(named name: ItemName, data: [UInt8], check: () throws -> Value) rethrows -> Value {
        if let known = records.withLock({ $0[name] }), known.data.hasSameBytes(as: data),
            let record = known.record as? Value
        {
            return record
        }
        let record = try check()
        guard data.count <= Self.maxRecordBytes else { return record }
        records.withLock { records in
            if records.count == Self.maxRecords { records.removeAll(keepingCapacity: true) }
            records[name] = (data, record)
        }
        return record
    }
}
