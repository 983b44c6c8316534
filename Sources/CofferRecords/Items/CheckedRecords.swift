import CofferStorage
import CofferSystem

/// Records that have passed their check, with the bytes that they were read from.
///
/// An item is still read for every request. If its bytes are the very same, so are its MAC and its meaning, and working
/// them out again would cost a tenth of a signature. Nothing here is secret: a key's record holds only envelopes.
final class CheckedRecords: Sendable {
    private static let mostRecords: Int = 512
    private static let mostBytesEach: Int = 8192

    private let records: Lock<[ItemName: (data: [UInt8], record: any Record)]> = Lock([:])

    /// What `check` makes of an item's data.
    func record<Value: Record>(named name: ItemName, data: [UInt8], check: () throws -> Value) rethrows -> Value {
        if let known = records.withLock({ $0[name] }), known.data == data, let record = known.record as? Value {
            return record
        }
        let record = try check()
        guard data.count <= Self.mostBytesEach else { return record }
        records.withLock { records in
            if records.count == Self.mostRecords { records.removeAll(keepingCapacity: true) }
            records[name] = (data, record)
        }
        return record
    }
}
