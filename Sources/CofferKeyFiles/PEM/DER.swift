import CofferEncoding

/// Reads DER values one after another, in place. It is used for private keys, which OpenSSL's decoders would copy into
/// ordinary memory.
struct DER {
    enum Tag: UInt8 {
        case integer = 0x02
        case bitString = 0x03
        case octetString = 0x04
        case objectID = 0x06
        case sequence = 0x30
        case field0 = 0xA0
        case field1 = 0xA1
    }

    /// What has not been read yet.
    private(set) var bytes: UnsafeRawBufferPointer

    static let malformed: CofferError = CofferError(
        .badInput, "the key's DER structure is damaged or cut short", hint: "copy the whole file again")

    init(_ bytes: UnsafeRawBufferPointer) {
        self.bytes = bytes
    }

    /// The contents of the one sequence that fills `bytes`.
    init(sequence bytes: UnsafeRawBufferPointer) throws {
        var outer = DER(bytes)
        self = try outer.read(.sequence)
        guard outer.bytes.isEmpty else { throw Self.malformed }
    }

    func isNext(_ tag: Tag) -> Bool { bytes.first == tag.rawValue }

    /// The contents of the next value, which must have this tag.
    @discardableResult
    mutating func read(_ tag: Tag) throws -> DER {
        guard isNext(tag), bytes.count >= 2 else { throw Self.malformed }
        var (start, length) = (2, Int(bytes[1]))
        if length >= 0x80 {
            start += length - 0x80
            guard (3...5).contains(start), start <= bytes.count else { throw Self.malformed }
            length = bytes[2..<start].reduce(0) { $0 << 8 | Int($1) }
        }
        guard length <= bytes.count - start else { throw Self.malformed }
        defer { bytes = bytes.part((start + length)...) }
        return DER(bytes.part(start..<start + length))
    }

    mutating func readIfPresent(_ tag: Tag) throws -> DER? { isNext(tag) ? try read(tag) : nil }

    /// Reads a non-negative integer that is not secret. One of more than seven bytes is read as `Int.max`, which every
    /// limit then refuses.
    mutating func readInteger() throws -> Int {
        let digits = try read(.integer).bytes
        guard let first = digits.first, first < 0x80 else { throw Self.malformed }
        return digits.count > 7 ? .max : digits.reduce(0) { $0 << 8 | Int($1) }
    }

    /// The meaning of the next object identifier, from a table keyed by the hex of its contents.
    mutating func readID<Meaning>(among table: KeyValuePairs<String, Meaning>) throws -> Meaning? {
        try read(.objectID).meaning(among: table)
    }

    func meaning<Meaning>(among table: KeyValuePairs<String, Meaning>) -> Meaning? {
        table.first { Hex.decode($0.key)?.elementsEqual(bytes) == true }?.value
    }

    /// Encodes a value of under 256 bytes. The result is in ordinary memory, so it must hold no secret.
    static func encode(_ tag: Tag, _ contents: [UInt8]) -> [UInt8] {
        [tag.rawValue] + (contents.count < 0x80 ? [] : [0x81]) + [UInt8(contents.count)] + contents
    }
}
