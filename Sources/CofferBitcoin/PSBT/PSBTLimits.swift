import CofferEncoding

/// Limits on what a PSBT may hold. A tiny field takes far more memory once parsed than it takes in the file, so each
/// limit is checked before that memory is allocated. All are far above what a transaction that fits in a block needs.
enum PSBTLimits {
    /// The limit on fields. The same limit applies separately to the total of witness items and leaves of output trees.
    static let fields: Int = 300_000
    /// The most known fields of one input or output.
    static let knownFields: Int = 10_000
    /// The most bytes in known fields, which are copied as they are read. Parent transactions and unknown fields are
    /// not copied, so they do not count.
    static let knownBytes: Int = 16 << 20
    /// The limit on the signatures that one PSBT may ask of our key.
    static let signatures: Int = 50_000

    static func check(inputs: [PSBTMap], outputs: [PSBTMap]) throws {
        var (bytes, items) = (0, 0)
        func count(_ maps: [PSBTMap], _ name: String, itemsIfKnown: (PSBTField) -> Int?) throws {
            for (index, map) in maps.enumerated() {
                var known = 0
                for field in map.fields {
                    guard let count = itemsIfKnown(field) else { continue }
                    (known, bytes, items) = (known + 1, bytes + field.key.count + field.value.count, items + count)
                }
                try require(known <= knownFields, "\(name) \(index) has more than \(knownFields) known fields")
            }
        }
        try count(inputs, "input") { field in
            switch field.kind(PSBTInput.Kind.self) {
            case nil, .nonWitnessUTXO: nil
            case .finalWitness: witnessItems(in: field)
            default: 0
            }
        }
        try count(outputs, "output") { field in
            field.kind(PSBTOutput.Kind.self).map { $0 == .tapTree ? leaves(in: field) : 0 }
        }
        try require(items <= fields, "its trees and witnesses have more than \(fields) items")
        try require(bytes <= knownBytes, "its scripts, signatures and paths come to more than \(knownBytes >> 20) MiB")
    }

    static func require(_ isWithin: Bool, _ problem: @autoclosure () -> String) throws {
        guard isWithin else { throw CofferError.tooLarge(problem(), hint: "split the transaction") }
    }

    private static func witnessItems(in field: PSBTField) -> Int {
        var reader = ByteReader(field.value)
        return Int(min((try? reader.compactSize()) ?? 0, UInt64(field.value.count)))
    }

    private static func leaves(in field: PSBTField) -> Int {
        var (reader, count) = (ByteReader(field.value), 0)
        while count <= fields, (try? reader.take(2)) != nil, (try? reader.sized()) != nil { count += 1 }
        return count
    }
}
