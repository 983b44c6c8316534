import CofferEncoding

/// A restore in the wallet's past. The wallet that was backed up may have given out addresses that the backup does not
/// know of, on any branch of any key, so each branch accounts for the restore when it is next used.
package struct RestorePoint: Equatable, Sendable {
    /// The generation of the restored wallet's first manifest. Keys of an earlier one came from the backup.
    package let generation: Int
    /// How many addresses each branch passes over; nil if the operator did not say.
    package let skippedAddresses: Int?

    package static let mostSkippedAddresses: Int = 1_000_000

    package init(generation: Int, skippedAddresses: Int?) {
        (self.generation, self.skippedAddresses) = (generation, skippedAddresses)
    }

    var json: JSON {
        .members(["generation": .integer(generation), "skipAddresses": skippedAddresses.map(JSON.integer)])
    }
}

extension RestorePoint {
    package init(_ field: JSONField) throws {
        let fields = try field.object()
        generation = try fields.required("generation").integer()
        skippedAddresses = try fields["skipAddresses"]?.integer()
    }
}
