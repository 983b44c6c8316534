import CofferEncoding
import CofferSecrets
import CofferSystem

/// Reads a file of any length as UTF-8, through two small buffers of secret memory.
final class SecretStream {
    private static let chunkSize: Int = 8192

    private let source: any ByteSource
    private let saved: UnsafeMutableRawBufferPointer
    private let text: UnsafeMutableRawBufferPointer
    private var encoding: SavedText.Encoding?
    /// How many bytes at the start of `saved` are the beginning of a character that the last read cut off.
    private var carried: Int = 0
    private var position: Int = 0
    private var end: Int = 0

    init(_ source: any ByteSource) throws {
        self.source = source
        saved = try SecretMemory.allocate(atLeast: Self.chunkSize)
        text = try SecretMemory.allocate(atLeast: SavedText.capacity(for: Self.chunkSize))
    }

    deinit {
        SecretMemory.release(saved)
        SecretMemory.release(text)
    }

    /// The next byte, which stays unread; nil at the end.
    func peek() throws -> UInt8? {
        while position == end {
            guard try refill() else { return nil }
        }
        return text[position]
    }

    /// Appends one line to `buffer[..<count]`, with a line feed for whichever end it has. False at the end of the file.
    func readLine(into buffer: UnsafeMutableRawBufferPointer, count: inout Int) throws -> Bool {
        guard try peek() != nil else { return false }
        while true {
            guard count < buffer.count else {
                throw CofferError(
                    .badInput, "the row is longer than \(buffer.count >> 10) KiB",
                    hint: "look for a quotation mark that is never closed, and check that this is a table")
            }
            let byte = try peek()
            if byte != nil { position += 1 }
            if byte == .return, try peek() == .lineFeed { position += 1 }
            buffer[count] = byte == .return ? .lineFeed : byte ?? .lineFeed
            count += 1
            if buffer[count - 1] == .lineFeed { return true }
        }
    }

    private func refill() throws -> Bool {
        var count = carried
        // At least four bytes are read, which is enough for any byte order mark and any one character.
        repeat {
            let added = try source.read(into: .init(rebasing: saved[count..<Self.chunkSize]))
            guard added > 0 else { break }
            count += added
        } while count < 4
        let bytes = UnsafeRawBufferPointer(saved).part(..<count)
        let (encoding, markCount) = encoding.map { ($0, 0) } ?? SavedText.encoding(of: bytes)
        let whole = count < 4 ? count : Self.wholeCharacterBytes(of: bytes, in: encoding)
        end = try SavedText.transcode(bytes.part(markCount..<whole), from: encoding, into: text)
        (self.encoding, position, carried) = (encoding, 0, count - whole)
        for index in 0..<carried { saved[index] = saved[whole + index] }
        return count > 0
    }

    /// The length of `bytes` without a UTF-16 character that is cut off at the end.
    private static func wholeCharacterBytes(of bytes: UnsafeRawBufferPointer, in encoding: SavedText.Encoding) -> Int {
        guard encoding != .utf8 else { return bytes.count }
        let even = bytes.count - bytes.count % 2
        let endsInHighSurrogate = bytes[even - (encoding == .utf16BigEndian ? 2 : 1)] & 0xFC == 0xD8
        return endsInHighSurrogate ? even - 2 : even
    }
}
