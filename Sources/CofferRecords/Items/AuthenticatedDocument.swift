import CofferEncoding

/// The stored form of an item or a journal entry: `{"mac":"…","content":…}`.
///
/// It is JSON for whoever reads it by hand. Its layout is fixed, so that the MAC is checked before anything is parsed.
package struct AuthenticatedDocument {
    /// 64 hex digits.
    package let mac: ArraySlice<UInt8>
    package let content: ArraySlice<UInt8>

    private static let opening: [UInt8] = Array(#"{"mac":""#.utf8)
    private static let middle: [UInt8] = Array(#"","content":"#.utf8)

    /// Finds the two parts, and checks nothing else.
    package init?(data: [UInt8]) {
        let macEnd = Self.opening.count + 64
        let contentStart = macEnd + Self.middle.count
        guard data.count > contentStart, data.starts(with: Self.opening), data[macEnd...].starts(with: Self.middle),
            data.last == UInt8(ascii: "}")
        else { return nil }
        mac = data[Self.opening.count..<macEnd]
        content = data[contentStart...].dropLast()
    }

    package static func data(mac: String, content: ArraySlice<UInt8>) -> [UInt8] {
        var data: [UInt8] = []
        data.reserveCapacity(content.count + 88)
        data += opening
        data += mac.utf8
        data += middle
        data += content
        data.append(UInt8(ascii: "}"))
        return data
    }

    package func json() throws -> JSON {
        try content.withUnsafeBytes { try JSON(utf8: $0) }
    }
}
