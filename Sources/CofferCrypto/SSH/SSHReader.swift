import CofferEncoding

/// Reads the wire format of SSH (RFC 4251, section 5).
struct SSHReader {
    private var rest: ArraySlice<UInt8>
    private let damaged: CofferError

    /// `subject` names the bytes in the error for any that are missing or left over.
    init(_ bytes: [UInt8], of subject: String) {
        rest = bytes[...]
        damaged = CofferError(.badInput, "the \(subject) is cut short or damaged", hint: "copy the whole of it again")
    }

    mutating func bytes(_ count: Int) throws -> [UInt8] {
        guard count <= rest.count else { throw damaged }
        defer { rest = rest.dropFirst(count) }
        return Array(rest.prefix(count))
    }

    mutating func number() throws -> Int { try bytes(4).reduce(0) { $0 << 8 | Int($1) } }
    mutating func string() throws -> [UInt8] { try bytes(number()) }
    mutating func name() throws -> String { String(decoding: try string(), as: UTF8.self) }

    func require(_ isSound: Bool) throws {
        guard isSound else { throw damaged }
    }

    func finish() throws { try require(rest.isEmpty) }

    /// The bytes with their length before them.
    static func encoded(_ string: [UInt8]) -> [UInt8] {
        withUnsafeBytes(of: UInt32(string.count).bigEndian, Array.init) + string
    }
}
