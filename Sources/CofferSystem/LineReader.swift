import CofferEncoding

/// Reads the lines of a text as people save it: UTF-8 or UTF-16, with any line ends.
package enum LineReader {
    private static let utf16Limit: SizeLimit = SizeLimit("a file of lines in UTF-16", mebibytes: 256)

    /// Calls `visit` with each line that is not blank, as UTF-8 without its line end, and with its number from 1.
    ///
    /// `limit` applies to one line. UTF-8 is streamed, so its length does not matter; UTF-16 is converted whole.
    package static func read(
        _ source: some ByteSource, limit: SizeLimit, _ visit: (_ line: ArraySlice<UInt8>, _ number: Int) throws -> Void
    ) throws {
        func nextChunk() throws -> [UInt8] {
            try Array(unsafeUninitializedCapacity: 1 << 14) { $1 = try source.read(into: .init($0)) }
        }
        var (line, number, previous) = ([UInt8](), 1, UInt8(0))
        func checkLength() throws { try locating("line \(number)") { try limit.check(line.count) } }
        func endLine() throws {
            try checkLength()
            // Files that were joined end to end have a byte order mark on later lines too.
            let text = line.dropFirst(line.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0)
            if text.contains(where: { !$0.isASCIISpace }) { try visit(text, number) }
            (line, number) = ([], number + 1)
        }

        var chunk = try nextChunk()
        if chunk.count == 1 { chunk += try nextChunk() }  // A pipe can deliver half of a byte order mark.
        if chunk.withUnsafeBytes(SavedText.encoding).encoding != .utf8 {
            chunk = try SavedText.utf8(chunk + source.readAll(limit: utf16Limit))
        }
        while !chunk.isEmpty {
            var start = 0
            while let end = chunk[start...].firstIndex(where: { $0 == 0x0D || $0 == 0x0A }) {
                line += chunk[start..<end]
                start = end + 1
                if chunk[end] == 0x0D || (end > 0 ? chunk[end - 1] : previous) != 0x0D { try endLine() }
            }
            line += chunk[start...]
            previous = chunk[chunk.count - 1]
            try checkLength()
            chunk = try nextChunk()
        }
        try endLine()
    }
}
