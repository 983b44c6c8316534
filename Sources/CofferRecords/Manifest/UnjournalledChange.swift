import CofferEncoding

/// Journal entries that a manifest holds, so that they survive until a journal can take them.
package struct UnjournalledChange: Sendable {
    /// The generation of the manifest that made the change.
    package let generation: Int
    /// When it was made, in milliseconds since 1970.
    package let time: Int
    /// Objects, which become entries as they are. Never empty.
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
