import CofferEncoding
import CofferEthereum
import CofferKeyFiles
import CofferSecrets
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Where the passwords of a folder of keystores come from.
@nonexhaustive
public enum KeystorePasswords: Sendable {
    /// One password opens them all. Nil stands for the empty one.
    case common(SecretBytes?)
    /// A folder with a file for each keystore, named as the keystore or its address is. The name may end in `.txt`,
    /// `.pass`, `.password` or `.pwd`, in place of `.json` or after it.
    case folder(String)
}

/// The files of a folder of keystores, and the password of each.
struct KeystoreFolder: Sendable {
    private static let passwordEndings: [String] = [".txt", ".pass", ".password", ".pwd"]

    let names: [String]
    private let path: String
    private let passwords: KeystorePasswords
    /// The names of the password files, by their stems.
    private var passwordFiles: [String: [String]] = [:]

    init(path: String, passwords: KeystorePasswords) throws {
        var names = try Self.names(in: path)
        if case .folder(let folder) = passwords {
            var files = try Self.names(in: folder)
            if try Path.status(of: folder) == Path.status(of: path) {
                files = names.filter(Self.isPasswordFile)
                names.removeAll(where: Self.isPasswordFile)
            }
            passwordFiles = Dictionary(grouping: files, by: Self.stem)
        }
        (self.names, self.path, self.passwords) = (names, path, passwords)
    }

    /// Accepts only a keystore. A file of BIP-39 words would take the keystore password as its passphrase, and import
    /// the wrong key.
    func keystore(named name: String) throws -> Keystore {
        try Keystore(file: Self.contents(of: Path.join(path, name)))
    }

    func password(ofFile name: String, address: EthereumAddress?) throws -> SecretBytes? {
        switch passwords {
        case .common(let password): return password
        case .folder(let folder):
            let files = passwordFiles[Self.stem(of: name)] ?? address.flatMap { passwordFiles[$0.bytes.hex] } ?? []
            guard files.count == 1 else {
                throw CofferError(
                    .badInput,
                    files.isEmpty
                        ? "there is no password file for it"
                        : "its password could be in \(files.map(\.printable).listed(with: "or"))",
                    hint: "give it one file in the password folder, with its own name or its address, and .txt")
            }
            return try Self.contents(of: Path.join(folder, files[0])).asPassphrase()
        }
    }

    /// Lists the folder, without hidden files and those that Windows adds. Any other file could be a key, so it is
    /// listed even if it does not look like one.
    private static func names(in folder: String) throws -> [String] {
        try Path.names(in: folder).filter {
            !$0.hasPrefix(".") && !["thumbs.db", "desktop.ini"].contains($0.lowercased())
        }
    }

    private static func contents(of path: String) throws -> SecretBytes {
        // Opening a named pipe would wait for a writer.
        let file = try File(path: path, flags: O_RDONLY | O_NONBLOCK)
        guard file.size != nil else {
            throw CofferError(
                .badInput, "it is a folder or a special file", hint: "move it away, or import it by itself")
        }
        return try .contents(of: file)
    }

    private static func isPasswordFile(_ name: String) -> Bool {
        passwordEndings.contains(where: name.lowercased().hasSuffix)
    }

    /// What the names of a keystore and of its password file have in common.
    private static func stem(of name: String) -> String {
        var stem = name.lowercased()
        for ending in passwordEndings + [".json"] where stem.hasSuffix(ending) { stem.removeLast(ending.count) }
        return stem.hasPrefix("0x") ? String(stem.dropFirst(2)) : stem
    }
}
