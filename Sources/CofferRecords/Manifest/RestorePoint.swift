import CofferEncoding

/// The record that the wallet was restored from a backup. The original wallet may have given out more addresses after
/// the backup was made. So each branch of each key skips some addresses when it is next used, to avoid giving one out
/// twice.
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
