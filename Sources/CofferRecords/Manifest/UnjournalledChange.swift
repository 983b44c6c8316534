import CofferEncoding

/// The journal entries of a change to the manifest. They are stored in that same manifest, so that they are not lost if
/// the process dies or the journal is down before they are appended.
package struct UnjournalledChange: Sendable {
    /// The generation of the manifest that made the change.
    package let generation: Int
    /// When it was made, in milliseconds since 1970.
    package let time: Int
    /// One JSON object for each entry. There is at least one.
    package let entries: [JSON]

    package init(generation: Int, time: Int, entries: [JSON]) {
        (self.generation, self.time, self.entries) = (generation, time, entries)
    }

    init(_ field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            generation: fields.required("generation").integer(), time: fields.required("time").integer(),
            entries: fields.required("entries").map(\.value))
    }

    var json: JSON { ["generation": .integer(generation), "time": .integer(time), "entries": .array(entries)] }
}
