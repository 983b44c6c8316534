import CofferEncoding
import CofferTestSupport
import Testing

struct JSONTests {
    @Test func `a number of 256 bits stays exact`() throws {
        let digits = "115792089237316195423570985008687907853269984665640564039457584007913129639935"
        #expect(try JSON(parsing: "{\"v\": \(digits)}").field("v").quantity() == .max)
        #expect(failure { try JSONField(.number(digits.dropLast() + "6")).quantity() }?.code == .badInput)
    }

    @Test(arguments: [
        "", " ", "{", "[1,]", "{\"a\":1,}", "01", "1.", "-", "1e", "+1", "0x10", "'a'", "\"\\x\"", "\"\\ud800\"",
        "\"\\udc00\\ud800\"", "\"a\nb\"", "nul", "1 2", "{a:1}", "// c\n1", "NaN", "[1\u{0}]",
    ])
    func `what RFC 8259 forbids is bad input`(text: String) {
        #expect(failure { try JSON(parsing: text) }?.code == .badInput)
    }

    @Test(arguments: [2, 16, 17, 40])
    func `a repeated field is named, however many stand between`(count: Int) {
        for repeated in [0, count - 1] {
            let members = (Array(0..<count) + [repeated]).map { "\"f\($0)\":0" }.joined(separator: ",")
            #expect(
                failure { try JSON(parsing: "{\(members)}") }?.message.contains("\"f\(repeated)\" is repeated") == true)
        }
    }

    @Test func `nesting stops at 64 levels`() {
        func nested(_ depth: Int) -> String {
            String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
        }
        #expect(failure { try JSON(parsing: nested(64)) } == nil)
        #expect(failure { try JSON(parsing: nested(65)) }?.message.contains("64 levels") == true)
    }

    @Test func `an error gives the line and column`() {
        #expect(failure { try JSON(parsing: "{\n \"é\": ?}") }?.message.hasSuffix("line 2, column 7") == true)
    }

    @Test func `escapes are read, and written as printable ASCII`() throws {
        let value = try JSON(parsing: #""\u00e9\ud83c\udf0d\n\t\/\"\u001b""#)
        #expect(value == .string("é🌍\n\t/\"\u{1B}"))
        #expect(value.description == #""\u00e9\ud83c\udf0d\n\u0009/\"\u001b""#)
    }

    @Test func `a byte order mark or UTF-16 changes nothing`() throws {
        let text = "{\"a\": [\"é🌍\"]}\r\n"
        let little = text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
        let big = text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
        for saved in [[0xEF, 0xBB, 0xBF] + text.utf8, [0xFF, 0xFE] + little, [0xFE, 0xFF] + big] {
            #expect(try JSON(parsing: saved) == ["a": ["é🌍"]])
        }
        for unmarked in [little, big] {
            #expect(failure { try JSON(parsing: unmarked) }?.hint.contains("UTF-16") == true)
        }
    }

    @Test func `an unknown field is named with its path and a suggestion`() throws {
        let list = try JSON(parsing: #"{"list": [{"adress": 1}]}"#).field("list")
        let error = failure { try list.map { try $0.object(allowing: ["address"]) } }
        #expect(error?.message == #"the field "list[0].adress" is unknown"#)
        #expect(error?.hint == #"did you mean "address"?"#)
    }

    @Test func `whatever parses after a mutation is written back to the same value`() throws {
        var random = SeededRandom(seed: 1)
        let sample = Array(#"{"a":[1,-2.5e+3,true,null,{"b":"x\u00e9\n"}],"c":{},"é":[]}"#.utf8)
        let survivors = (0..<3000).compactMap { _ in try? JSON(parsing: random.mutate(sample)) }
        #expect(survivors.count > 100)
        for value in survivors {
            #expect(try JSON(parsing: value.bytes) == value)
            #expect(try JSON(parsing: value.indented) == value)
        }
    }

    @Test func `a document that is nearly all brackets is past the limit`() {
        let nest = String(repeating: "[", count: 63) + "0" + String(repeating: "]", count: 63) + ","
        let text = "[" + String(repeating: nest, count: JSON.containerLimit / 63 + 1) + "0]"
        #expect(failure { try JSON(parsing: text) }?.message.contains("arrays and objects") == true)
    }
}
