import CofferEncoding
import CofferSystem
import CofferTestSupport
import Testing

/// Gives a few bytes at a time, as a pipe may.
private struct Trickle: ByteSource {
    let source: MemorySource
    let step: Int

    func read(into buffer: UnsafeMutableRawBufferPointer) -> Int {
        source.read(into: .init(rebasing: buffer.prefix(step)))
    }

    func readAll(limit: SizeLimit) throws -> [UInt8] { try source.readAll(limit: limit) }
}

private func lines(of bytes: [UInt8], step: Int = .max) throws -> [String] {
    var lines: [String] = []
    try LineReader.read(Trickle(source: MemorySource(bytes), step: step), limit: .keyFile) { line, number in
        lines.append("\(number):\(String(decoding: line, as: UTF8.self))")
    }
    return lines
}

private func spellings(of text: String) -> [[UInt8]] {
    let marked = "\u{FEFF}" + text
    return [
        Array(text.utf8), Array(marked.utf8), marked.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] },
        marked.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] },
    ]
}

@Suite struct LineReaderTests {
    @Test(arguments: ["\n", "\r\n", "\r"], [1, 2, 3, 5, 1000])
    func `every encoding, line end and size of read gives the same lines`(end: String, step: Int) throws {
        for last in ["", end] {
            for saved in spellings(of: ["one", "", " \t", "é😀😀語", "last"].joined(separator: end) + last) {
                #expect(try lines(of: saved, step: step) == ["1:one", "4:é😀😀語", "5:last"])
            }
        }
    }

    @Test func `texts shorter than a mark are read`() throws {
        #expect(try lines(of: []) == [])
        #expect(try lines(of: Array("a".utf8)) == ["1:a"])
        #expect(try lines(of: [0xFF, 0xFE]) == [])
    }

    @Test func `the mark of a second file joined to the first is dropped`() throws {
        #expect(try lines(of: Array("\u{FEFF}a\n\u{FEFF}b\n".utf8)) == ["1:a", "2:b"])
    }

    @Test func `the limit is on one line, and the error names it`() throws {
        let longest = [UInt8](repeating: 0x61, count: SizeLimit.keyFile.bytes)
        #expect(try lines(of: longest + [0x0A] + longest).map(\.utf8.count) == [longest.count + 2, longest.count + 2])
        for end: [UInt8] in [[], [0x0A]] {
            #expect(failure { try lines(of: [0x0A, 0x61] + longest + end) } == SizeLimit.keyFile.exceeded.at("line 2"))
        }
    }

    @Test(arguments: [[0xFF, 0xFE, 0x61], [0xFF, 0xFE, 0x61, 0x00, 0x3D, 0xD8]] as [[UInt8]])
    func `UTF-16 that is cut short is refused`(saved: [UInt8]) {
        #expect(failure { try lines(of: saved) }?.code == .badInput)
    }
}
