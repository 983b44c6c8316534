import CofferEncoding
import CofferTestSupport
import Testing

@testable import CofferEthereum

struct ABITests {
    private func decode(_ types: String, _ data: [UInt8], trailingBytes: Int = 0) throws -> ABIValue {
        let function = try ABIFunction(signature: "f(\(types))")
        return try function.arguments(in: function.selector.bytes + data, trailingBytes: trailingBytes).value
    }

    /// Words of 32 bytes. Digits are aligned to the right, or to the left if they end in `<`.
    private func words(_ text: String) -> [UInt8] {
        text.split(separator: " ").flatMap { word -> [UInt8] in
            let digits = String(word.prefix { $0 != "<" })
            let zeros = String(repeating: "0", count: 64 - digits.count)
            return hex(word.hasSuffix("<") ? digits + zeros : zeros + digits)
        }
    }

    /// A value as ethers' vectors tag it.
    private func value(of verbose: JSON) throws -> ABIValue {
        switch try verbose.text("type") {
        case "boolean": return .bool(try verbose.field("value").bool())
        case "string": return .string(try verbose.text("value"))
        case "hexstring": return .bytes(try verbose.hex("value"))
        case "address": return .address(try EthereumAddress(parsing: verbose.text("value")))
        case "number":
            let text = try verbose.text("value")
            let magnitude = try #require(UInt256(String(text.drop { $0 == "-" })))
            return text.hasPrefix("-") ? .negative(magnitude) : .uint(magnitude)
        default: return .array(try verbose.list("value").map(value(of:)))
        }
    }

    @Test(.enabled(if: Vectors.areAvailable))
    func `the vectors of ethers are decoded, and no other bytes give their values`() throws {
        let records = try Vectors.json("ethereum/ethers-abi.json").list()
        var random = SeededRandom(seed: 17)
        #expect(records.count == 300)
        for record in records {
            // A signature needs the full name of each type.
            let type = try record.text("type").replacing(#/int(?![0-9])/#, with: "int256")
            let (data, expected) = try (
                record.hex("encoded"), ABIValue.array([value(of: record.field("verbose").value)])
            )
            #expect(try decode(type, data) == expected, "\(type)")
            for _ in 0..<10 { #expect((try? decode(type, random.mutate(data))) != expected, "\(type)") }
        }
    }

    @Test(.enabled(if: Vectors.areAvailable))
    func `the vectors of ethereum's tests are decoded`() throws {
        let records = try Vectors.json("ethereum/abi-basic.json")
        let address = try EthereumAddress(parsing: "0xcd2a3d9f938e13cd947ec05abc7fe734df8dd826")
        let expected: [String: [ABIValue]] = [
            "SingleInteger": [.uint(98_127_491)], "IntegerAndAddress": [.uint(324_124), .address(address)],
            "GithubWikiTest": [
                .uint(291), .array([.uint(1110), .uint(1929)]), .bytes(Array("1234567890".utf8)),
                .bytes(Array("Hello, world!".utf8)),
            ],
        ]
        for (name, values) in expected {
            let types = try records.list("\(name).types").compactMap(\.string).joined(separator: ",")
            #expect(try decode(types, records.hex("\(name).result")) == .array(values))
        }
    }

    @Test(arguments: [
        ("bool", "1", "2"), ("uint8", "ff", "100"), ("int8", "7f", "80"), ("bytes2", "abcd<", "abcdef<"),
        ("int8", String(repeating: "f", count: 62) + "80", String(repeating: "f", count: 62) + "7f"),
        ("address", String(repeating: "f", count: 40), String(repeating: "f", count: 41)),
        ("uint256", "1", "1 0"), ("uint256,uint256", "1 2", "1"), ("bytes", "20 1 ab<", "20 1 abcd<"),
        ("bytes", "20 1 ab<", "40 0 1 ab<"), ("bytes", "20 0", "0"), ("string", "20 2 c3a9<", "20 2 c328<"),
        ("bytes,bytes", "40 80 1 ab< 1 ab<", "40 40 1 ab<"), ("bytes,bytes", "40 80 1 aa< 1 bb<", "80 40 1 bb< 1 aa<"),
        ("uint8[]", "20 2 1 2", "20 3 1 2"), ("uint8[]", "20 0", "20 " + String(repeating: "f", count: 64)),
        ("uint8[][]", "20 2 40 60 0 0", "20 2 40 40 0"), ("(uint8,bytes)", "20 1 40 0", "20 1 60 0 0"),
    ])
    func `an encoding that is not canonical is refused`(types: String, canonical: String, other: String) throws {
        _ = try decode(types, words(canonical))
        #expect(throws: ABIError.self) { try decode(types, words(other)) }
    }

    @Test func `bytes may follow the arguments only as far as is allowed`() throws {
        #expect(try decode("uint8", words("7") + [1, 2], trailingBytes: 2) == .array([.uint(7)]))
        #expect(throws: ABIError.trailingBytes(3)) { try decode("uint8", words("7") + [1, 2, 3], trailingBytes: 2) }
    }

    @Test func `nesting and size are met exactly, and refused beyond`() throws {
        func arrays(_ depth: Int) -> String { "f(bool" + String(repeating: "[]", count: depth) + ")" }
        func tuples(_ depth: Int) -> String {
            "f" + String(repeating: "(", count: depth + 1) + "bool" + String(repeating: ")", count: depth + 1)
        }
        for nested in [arrays, tuples] {
            _ = try ABIFunction(signature: nested(16))
            for depth in [17, 1000] {
                #expect(isBadInput(naming: "nests") { try ABIFunction(signature: nested(depth)) })
            }
        }
        #expect(isBadInput(naming: "4096") { try ABIFunction(signature: tuples(100_000)) })
        #expect(throws: ABIError.tooShort) { try decode("bool[\(Int.max)][\(Int.max)]", words("1 1")) }
        let most = [UInt8](repeating: 0, count: (1 << 20) - 4)
        _ = try decode("bool", most, trailingBytes: .max)
        #expect(throws: ABIError.tooLarge) { try decode("bool", most + [0], trailingBytes: .max) }
    }

    @Test func `names, spaces and data locations leave the selector as it is`() throws {
        let function = try ABIFunction(signature: " transfer( address payable to, uint256 amount ) ")
        #expect(function.selector.description == "0xa9059cbb")
    }

    @Test func `a path leads to every value that it names, or to none`() throws {
        let function = try ABIFunction(signature: "f((uint8 n,bool b)[] items)")
        let arguments = try function.arguments(in: function.selector.bytes + words("20 2 5 1 6 0"))
        func values(_ path: String) throws -> [ABIValue]? { arguments.values(at: try ValuePath(parsing: path)) }
        #expect(try values("items[*].n") == [.uint(5), .uint(6)])
        #expect(try values("items[1].b") == [.bool(false)] && values("[0][0][1]") == [.bool(true)])
        for path in ["items", "items[2].n", "items[*]", "items.n", "other"] { #expect(try values(path) == nil) }
    }
}
