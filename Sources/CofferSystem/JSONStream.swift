import CofferEncoding

/// Reads a JSON object that holds one array too long for memory. The caller asks in turn for the members before the
/// array, for each element, and for the members after it.
///
/// This type only finds where each value ends. `JSON` then parses the value, so nothing malformed is accepted.
package struct JSONStream {
    /// How many bytes have been read.
    package private(set) var offset: Int = 0

    private let source: any ByteSource
    private var buffer: [UInt8] = Array(repeating: 0, count: 1 << 16)
    private var unread: Range<Int> = 0..<0
    private var isAtFirstElement: Bool = true

    /// The limit is high because one element can be an indented manifest that holds a whole policy.
    private static let elementLimit: SizeLimit = SizeLimit("one element", mebibytes: 64)
    /// The members outside the array are all in memory at once, so each has a low limit.
    private static let memberLimit: SizeLimit = SizeLimit("one member", mebibytes: 1)

    package init(_ source: any ByteSource) {
        self.source = source
    }

    /// The members up to the array called `name`, as an object.
    package mutating func members(before name: String) throws -> JSON {
        for byte: UInt8 in [0xEF, 0xBB, 0xBF] where try peek() == byte { advance() }
        let hasPartOfMark = (1...2).contains(offset)
        guard try take("{"), !hasPartOfMark else { throw malformed("it does not begin as a JSON object in UTF-8") }
        var members: [JSON.Member] = []
        while case let next = try memberName(), next != name {
            members.append(JSON.Member(next, try value()))
            guard members.count < 64, try take(",") else { throw malformed("it has no field \"\(name)\"") }
        }
        guard try take("[") else { throw malformed("the field \"\(name)\" is not an array") }
        return .object(members)
    }

    /// The array's next element, or nil after the last.
    package mutating func nextElement() throws -> JSON? {
        if try take("]") { return nil }
        guard try isAtFirstElement || take(",") else { throw malformed("a comma is missing") }
        isAtFirstElement = false
        return try value(limit: Self.elementLimit)
    }

    /// The members after the array, as an object. Nothing may follow them.
    package mutating func remainingMembers() throws -> JSON {
        var members: [JSON.Member] = []
        while members.count < 64, try take(",") { members.append(JSON.Member(try memberName(), try value())) }
        guard try take("}") else { throw malformed("the closing brace is missing") }
        guard try skipSpace() == nil else { throw malformed("more text follows the closing brace") }
        return .object(members)
    }

    private mutating func memberName() throws -> String {
        guard let name = try value().string, try take(":") else { throw malformed("a field's name is malformed") }
        return name
    }

    private mutating func value(limit: SizeLimit = memberLimit) throws -> JSON {
        var text: [UInt8] = []
        var nesting = JSONNesting()
        while try peek() != nil {
            let end = buffer[unread].firstIndex { byte in
                let wasInside = nesting.depth > 0
                return nesting.isStructural(byte) && !wasInside && nesting.depth <= 0
            }
            let taken = buffer[unread.lowerBound..<(end ?? unread.upperBound)]
            try limit.check(text.count + taken.count)
            text += taken
            advance(taken.count)
            if end != nil {
                return try locating("before byte \(offset)") { try text.withUnsafeBytes { try JSON(utf8: $0) } }
            }
        }
        throw malformed("")
    }

    private mutating func take(_ token: Unicode.Scalar) throws -> Bool {
        guard try skipSpace() == UInt8(ascii: token) else { return false }
        advance()
        return true
    }

    private mutating func skipSpace() throws -> UInt8? {
        while try peek()?.isASCIISpace == true { advance() }
        return try peek()
    }

    private mutating func peek() throws -> UInt8? {
        if unread.isEmpty { unread = try 0..<buffer.withUnsafeMutableBytes(source.read) }
        return unread.first.map { buffer[$0] }
    }

    private mutating func advance(_ count: Int = 1) {
        unread = unread.dropFirst(count)
        offset += count
    }

    private func malformed(_ problem: String) -> CofferError {
        let message =
            unread.isEmpty ? "it is cut short after \(offset.counted("byte"))" : "\(problem), at byte \(offset)"
        return CofferError(.badInput, message, hint: "check that the whole file was copied")
    }
}
