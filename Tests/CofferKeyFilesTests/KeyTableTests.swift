import CofferEncoding
import CofferKeyFiles
import CofferSecrets
import CofferSystem
import CofferTestSupport
import Testing

private let (one, two) = (String(repeating: "46", count: 32), String(repeating: "0a", count: 32))

/// Hands out a few bytes at a time, as a pipe may.
private struct Trickle: ByteSource {
    let source: MemorySource
    let step: Int

    func read(into buffer: UnsafeMutableRawBufferPointer) -> Int {
        source.read(into: .init(rebasing: buffer.prefix(step)))
    }
    func readAll(limit: SizeLimit) throws -> [UInt8] { try source.readAll(limit: limit) }
}

/// For each row `name=key`, or its line and error.
private func rows(_ bytes: some Sequence<UInt8>, step: Int = .max) throws -> [String] {
    let table = try KeyTable(Trickle(source: MemorySource(Array(bytes)), step: step))
    var rows: [String] = []
    while let row = try table.next() {
        do {
            let (key, name, _) = try row.open(commonPassword: nil)
            rows.append("\(name ?? "")=\(try key.raw.hex)")
        } catch let error as CofferError {
            rows.append("\(row.line): \(error.message)")
        }
    }
    return rows
}

struct KeyTableTests {
    private let expected = ["a=\(one)", "b=\(two)"]

    @Test(arguments: [
        "```csv\nname,key\na,\(one)\nb,\(two)\n```", "\u{FEFF}sep=;\r\nKEY;Name\r\n\(one);a\r\n;\r\n\(two);b\r\n\r\n",
        "Bob's 5\" keys, by name\r\r\tKey name\tPrivate_Key\r1\ta\t0x\(one)\t\r2\tb\t\(two)\r",
        "\"name\", \"note\", \"key\"\n\"a\", \"x, \"\"y\"\"\n\nz\", \"\(one)\"\n b ,5\" disk, \(two)\u{A0}\n",
        "name,key\n# first\n'a,=\"\(one)\"\nname,key\n\"=\"\"b\"\"\",'\(two)\n",
    ])
    func `a table gives the same rows however it was saved`(text: String) throws {
        #expect(try rows(text.utf8) == expected)
    }

    @Test(arguments: [1, 2, 3, 5, 7, .max]) func `UTF-16 may be cut anywhere`(step: Int) throws {
        let units = "\u{FEFF}🔑🔑 keys 🔑\r\nname\tkey\tnote\r\na\t\(one)\t🔑\r\nb\t\(two)\t🔑".utf16
        #expect(try rows(units.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }, step: step) == expected)
        #expect(try rows(units.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }, step: step) == expected)
    }

    @Test func `a bad row is named by its line, and the rows after it are read`() throws {
        let text = "name,key\n\n\(one),a\n,\(one)\nc\nd,\(one),x\n\(one),\(one)\nb,\(two)"
        let causes = [
            "3: the text has 1 hex", "4: the row has no name", "5: the row has no key", "6: the row has more",
        ]
        let found = try rows(text.utf8)
        #expect(found.count == 6 && zip(found, causes).allSatisfy { $0.hasPrefix($1) }, "\(found)")
        #expect(found[4].hasSuffix("the key itself") && found[5] == expected[1])
    }

    @Test(arguments: [
        ("", "no header"), ("a,\(one)", "no header"), ("PK\u{3}\u{4}…", "a workbook"),
        ("title\nname,key,Private key", "line 2: columns 2 and 3 could each be the key"),
        ("name,key\n\n\"a,\(one)\nb,\(two)", "line 3: a quotation mark is never closed"),
        ("name,key\n\"" + String(repeating: "a\n", count: 40000), "line 2: the row is longer than 64 KiB"),
    ])
    func `a table that cannot be read says why`(text: String, cause: String) {
        #expect(failure { try rows(text.utf8) }?.message.contains(cause) == true)
    }

    @Test func `a damaged table never traps`() {
        var random = SeededRandom(seed: 3)
        let text = "\u{FEFF}🔑\nname;key;password;address\n\"a\";=\"\(one)\";\"\";\"x\n\"\"\"\nb;\(two)\n"
        for original in [Array(text.utf8), text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }] {
            for _ in 0..<300 {
                let error = failure { try rows(random.mutate(random.mutate(original)), step: random.int(1...9)) }
                #expect(error == nil || error?.code == .badInput)
            }
        }
    }
}
