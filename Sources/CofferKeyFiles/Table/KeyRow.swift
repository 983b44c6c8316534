import CofferCrypto
import CofferEncoding
import CofferSecrets

/// One row of a `KeyTable`. A key may have slipped into any cell, so all of them are in secret memory.
package struct KeyRow: Sendable {
    /// The line of the file on which the row begins.
    package let line: Int
    let hasExtraCells: Bool
    /// Nil if the table has no name column.
    let name: SecretBytes?
    let key: SecretBytes
    let password: SecretBytes?
    let address: SecretBytes?

    /// Roughly the secret memory that the row takes.
    package var size: Int { [name, key, password, address].reduce(0) { $0 + ($1?.count ?? 0) } }

    /// Reads the row's key, and returns it with the row's name and address. The name and the address leave secret
    /// memory only after checks that neither is a key in the wrong column.
    ///
    /// `commonPassword` serves a row that has none of its own.
    package func open(commonPassword: SecretBytes?) throws -> (key: ImportedKey, name: String?, address: String?) {
        guard !hasExtraCells else {
            throw CofferError(
                .badInput, "the row has more cells than the header",
                hint: "put quotes around a cell that holds a delimiter")
        }
        guard !key.isEmpty else {
            throw CofferError(.badInput, "the row has no key", hint: "add it, or remove the row")
        }
        let imported = try ImportedKey(file: key, password: password?.isEmpty == false ? password : commonPassword)
        let stated = address?.withBytes { Self.couldBeAddress($0) ? String(decoding: $0, as: UTF8.self) : nil }
        guard let name else { return (imported, nil, stated) }
        guard !name.isEmpty else { throw CofferError(.badInput, "the row has no name", hint: "give it one") }
        guard name.count <= 64, try !Self.isKey(name, imported) else {
            throw CofferError(
                .badInput, "the row's name is longer than 64 characters, or is the key itself",
                hint: "use 1 to 64 of A-Z a-z 0-9 . _ -")
        }
        return (imported, name.withBytes { String(decoding: $0, as: UTF8.self) }, stated)
    }

    private static func isKey(_ name: SecretBytes, _ imported: ImportedKey) throws -> Bool {
        guard name.count >= 51, let other = try? ImportedKey(file: name, password: nil) else { return false }
        return other.secret.key.scalar.equals(imported.secret.key.scalar)
    }

    /// Whether the text can safely be taken out of secret memory as an address. Every form of a key is longer than 42
    /// characters, and none looks like Bech32.
    private static func couldBeAddress(_ text: UnsafeRawBufferPointer) -> Bool {
        guard text.count >= 26, text.allSatisfy({ $0.isASCIILetter || $0.isASCIIDigit }) else { return false }
        return text.count <= 42 || text.isBech32Address
    }
}
