import CofferEncoding
import CofferTestSupport
import Testing

struct TextEncodingTests {
    @Test func `hex agrees with the standard library on every byte`() {
        for byte in UInt8.min...UInt8.max {
            #expect([byte].hex == String(String(0x100 + Int(byte), radix: 16).dropFirst()))
            #expect(Hex.value(of: byte) == UInt8(String(Unicode.Scalar(byte)), radix: 16))
        }
        #expect(Hex.decode("0XaB00") == [0xAB, 0])
        #expect(Hex.decode("abc") == nil)
        #expect(Hex.decode("0g") == nil)
    }

    @Test(
        arguments: zip(["", "f", "fo", "foo", "foob", "fooba"], ["", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE="]))
    func `Base64 matches RFC 4648`(plain: String, encoded: String) {
        #expect(Array(plain.utf8).base64 == encoded)
        #expect(Base64.decode(encoded) == Array(plain.utf8))
    }

    @Test func `Base64 has the standard alphabet and one spelling`() throws {
        let alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        let bytes = try #require(Base64.decode(alphabet))
        #expect(bytes.prefix(3) == [0x00, 0x10, 0x83] && bytes.suffix(3) == [0xF3, 0xDF, 0xBF])
        #expect(bytes.base64 == alphabet)
        #expect(Base64.decode("Zm9v\r\n Yg") == Array("foob".utf8))
        #expect(Base64.decode("Zg =\n=\n") == Array("f".utf8))
        for text in ["Zh==", "Zg=", "Z", "Zg==Zg==", "Zm-v", "Zm9v=", "Zm\09v", "Zmé"] {
            #expect(Base64.decode(text) == nil)
        }
    }

    @Test(.enabled(if: Vectors.areAvailable, "the public test vectors are not here"))
    func `Base58 matches Bitcoin Core`() throws {
        let records = try Vectors.json("bitcoin/core/base58_encode_decode.json").list()
        #expect(records.count == 21)
        for pair in try records.map({ try $0.list().compactMap(\.string) }) {
            #expect(Base58.encode(hex(pair[0])) == pair[1])
            #expect(Base58.decode(pair[1]) == hex(pair[0]))
        }
    }

    @Test func `users' text cannot steer a terminal, and a pasted secret is not repeated`() {
        #expect("a\u{1B}[2J\u{9B}\u{202E}é\n".printable == #"a\u{1b}[2J\u{9b}\u{202e}é\n"#)
        #expect("hot".quoted == "\"hot\"")
        #expect(!String(repeating: "46", count: 32).quoted.contains("46"))
        #expect(!String(repeating: "abandon ", count: 12).quoted.contains("abandon"))
    }
}
