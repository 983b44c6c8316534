import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferSecrets
import CofferSystem
import CofferTestSupport

func imported(_ bytes: [UInt8], password: String? = nil) throws -> ImportedKey {
    try ImportedKey(file: SecretBytes(copying: bytes), password: password.map { try SecretBytes(copying: $0.utf8) })
}

func imported(_ text: String, password: String? = nil) throws -> ImportedKey {
    try imported(Array(text.utf8), password: password)
}

extension ImportedKey {
    /// The key, and for a root its chain code.
    var raw: [UInt8] { get throws { try secret.plaintext(header: []).withBytes(Array.init) } }
}

/// The key and chain code of an xprv, read without the code under test.
func raw(ofExtendedKey text: String) -> [UInt8]? {
    Base58Check.decode(text).map { Array($0[46...] + $0[13..<45]) }
}

/// A record of Tests/Cases/keys.json.
struct KeyCase: Sendable, CustomStringConvertible {
    let json: JSON

    static let all = try! JSON(parsing: File(path: Vectors.repository + "/Tests/Cases/keys.json").readAll(limit: .json))
        .list().map(KeyCase.init)

    static func named(_ name: String) -> KeyCase { all.first { $0.description == name }! }

    var description: String { json["name"]!.string! }
    var text: String { json["text"]!.string! }
    var password: String? { json["password"]?.string }
    var fingerprint: String? { json["fingerprint"]?.string }
}
