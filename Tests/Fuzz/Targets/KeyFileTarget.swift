import Coffer
import CofferTestSupport

@testable import CofferKeyFiles

/// A key file gives the same key however its text is encoded. The input's first line is the password.
struct KeyFileTarget: FuzzTarget {
    static let name = "key-file"

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        try Seeds.cases("keys").flatMap { record in
            let (password, text) = (Array((record["password"]?.string ?? "").utf8), try Array(record.text("text").utf8))
            let der = try? text.withUnsafeBytes(PEMBlock.init).der.withBytes { Array($0) }
            return [text, der].compactMap { $0.map { password + [0x0A] + $0 } }
        }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        let line = input.prefix { $0 != 0x0A }
        let (password, bytes) = (line.isEmpty ? nil : try SecretBytes(copying: line), input.dropFirst(line.count + 1))
        let file = try SecretBytes(copying: bytes)
        return try withCheapKDFs {
            _ = ImportedKey.isEncrypted(file)
            if let key = try unlessRefused({ try NISTPrivateKey(pem: file, password: password) }) {
                try require(NISTPrivateKey(pem: key.pem()).publicKey == key.publicKey, "its PEM reads back")
            }
            guard let key = try unlessRefused({ try ImportedKey(file: file, password: password) }) else { return false }
            guard let text = String(validating: bytes, as: UTF8.self), !bytes.contains(0), !key.format.hasSuffix("DER")
            else { return true }
            let wide = try ImportedKey(file: SecretBytes(copying: text.inUTF16), password: password)
            try require(wide.secret.equals(key.secret), "it is the same key in UTF-16")
            return true
        }
    }
}

/// Runs `body` with a limit on a file's key derivation that keeps it to milliseconds.
func withCheapKDFs<Value>(_ body: () throws -> Value) rethrows -> Value {
    try PasswordKDF.roundLimit.withValue(4096, operation: body)
}
