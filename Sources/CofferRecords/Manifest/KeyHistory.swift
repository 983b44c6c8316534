import CofferEncoding

/// The versions of one name, and what became of them. A version's number is never used twice.
package struct KeyHistory: Equatable, Sendable {
    package var last: Int = 1
    package var disabled: Set<Int> = []
    /// The versions whose deletion has begun. Their items may still exist, because a keychain without transactions can
    /// be interrupted between writing the manifest and removing an item.
    package var deleting: Set<Int> = []
    package var deleted: Set<Int> = []

    package init() {}

    package init(_ field: JSONField) throws {
        let fields = try field.object()
        func versions(_ name: String) throws -> Set<Int> { Set(try fields[name]?.map { try $0.integer() } ?? []) }
        last = try fields.required("last").integer()
        (disabled, deleting, deleted) = try (versions("disabled"), versions("deleting"), versions("deleted"))
    }

    package var json: JSON {
        func list(_ versions: Set<Int>) -> JSON? {
            versions.isEmpty ? nil : .array(versions.sorted().map(JSON.integer))
        }
        return .members([
            "last": .integer(last), "disabled": list(disabled), "deleting": list(deleting), "deleted": list(deleted),
        ])
    }

    package func has(_ version: Int) -> Bool {
        version >= 1 && version <= last && !deleted.contains(version) && !deleting.contains(version)
    }

    /// The versions that the wallet has, newest first.
    package var versions: [Int] { stride(from: last, through: 1, by: -1).filter(has) }
    package var newest: Int? { stride(from: last, through: 1, by: -1).first(where: has) }
}
