import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

// The wallet and the secrets that a command line points to.
extension Invocation {
    /// Opens the wallet, which may prompt for the passphrase. Call it after the checks that need no wallet.
    func wallet() throws -> Wallet {
        if let wallet = lentWallet ?? openWallet { return wallet }
        let file = passphraseInFile
        do {
            let wallet = try Wallet.open(folder: walletFolder(), passphrase: file ?? .typed)
            output.warn(of: wallet.vault)
            openWallet = wallet
            return wallet
        } catch let error as CofferError where error.isWrongPassphrase {
            guard try file?.read().withBytes({ $0.last?.isASCIISpace }) == true else { throw error }
            throw CofferError(
                .locked, error.message, hint: "its file ends in white space or a blank line, which count as part of it")
        }
    }

    /// Brings the kept backup up to date with what the command has changed. The result stands if that fails.
    func updateKeptBackup() {
        do {
            try openWallet?.vault.keeper.finish()
        } catch {
            output.warn("the kept backup lacks this change until its folder is back: \(CofferError(error).message)")
        }
    }

    func walletFolder() throws -> String {
        if let folder = self[.wallet] ?? environmentValue("COFFER_WALLET") { return folder }
        // Someone who has named a service does not mean whatever wallet happens to lie in the default folder.
        guard environmentValue("COFFER_URL") == nil else {
            throw command.misuse(
                "COFFER_URL is set, and this command does not work through a service",
                hint: "run it on the wallet's machine, with --wallet DIR")
        }
        // The XDG specification says to ignore a relative path.
        if let data = environmentValue("XDG_DATA_HOME"), data.hasPrefix("/") { return Path.join(data, "coffer") }
        guard let home = environmentValue("HOME") else {
            throw command.misuse("there is no default wallet, since HOME is not set", hint: "give --wallet DIR")
        }
        return Path.join(home, ".local/share/coffer")
    }

    /// The passphrase of a wallet that exists: its file, read whenever the wallet asks, or else a prompt.
    var passphrase: Passphrase { passphraseInFile ?? .typed }

    /// The passphrase for a new enclave key: the same file, or else a prompt that asks twice.
    var newPassphrase: Passphrase { passphraseInFile ?? .typedTwice }

    private var passphraseInFile: Passphrase? {
        if let passphrase = passphrase(inFile: .passphraseFile) { return passphrase }
        return environmentValue("COFFER_PASSPHRASE_FILE").map { passphrase(at: $0, namedBy: "COFFER_PASSPHRASE_FILE") }
    }

    /// The passphrase in the file that an option names.
    func passphrase(inFile option: Parameter) -> Passphrase? {
        self[option].map { passphrase(at: $0, namedBy: option.name) }
    }

    /// A file that all can read is not refused, since that is how containers are given their secrets. Its group may read
    /// it, as with systemd's credentials.
    private func passphrase(at path: String, namedBy source: String) -> Passphrase {
        var status = stat()
        if stat(path, &status) == 0, status.st_mode & S_IFMT == S_IFREG, status.st_mode & S_IROTH != 0 {
            output.warnOnce("other users can read \(Path.quoted(path)), which \(source) names: run chmod 600 on it")
        }
        return .file(path, namedBy: source)
    }

    /// The password in the file that an option names, less a byte order mark and one final line end.
    func password(inFile option: Parameter) throws -> SecretBytes? {
        try self[option].map { try secret(inFile: $0, namedBy: option.name, ifMissing: .notFound) }
    }

    /// As `input`, for a public file in whose place people may give a secret one: it goes straight into secret memory.
    func guardedInput(limit: SizeLimit) throws -> SecretBytes {
        let source = try input()
        guard let file = source as? File else { return try SecretBytes(copying: source.readAll(limit: limit)) }
        return try .contents(of: file, limit: limit)
    }

    /// As `input`, for a secret: it goes straight into secret memory, and a terminal does not show it.
    func secretInput(_ parameter: Parameter = .input("")) throws -> SecretBytes {
        if let path = self[parameter], path != "-" {
            do {
                return try .contents(ofFile: path)
            } catch let error as CofferError where error.code == .notFound {
                throw CofferError(
                    .notFound, error.message, hint: "give a file's path: no secret is taken from an argument")
            }
        }
        guard let file = console.input as? File else {
            return try SecretBytes(copying: console.input.readAll(limit: .keyFile))
        }
        guard file.isTerminal, let terminal = Terminal() else { return try .contents(of: file) }
        return try terminal.secretText(prompt: "Paste the key, then press Enter and Ctrl-D (nothing is shown): ")
    }
}

extension Passphrase {
    static let typed: Passphrase = Passphrase { try terminal().secretLine(prompt: "Passphrase: ") }

    static let typedPIN: Passphrase = Passphrase {
        try terminal(for: "the token's PIN", hint: "give --pin-file").secretLine(prompt: "The token's PIN: ")
    }

    static var typedTwice: Passphrase {
        Passphrase {
            let terminal = try terminal()
            let first = try terminal.secretLine(prompt: "New passphrase: ")
            guard try terminal.secretLine(prompt: "The same again: ").equals(first) else {
                throw CofferError(.locked, "the two passphrases differ", hint: "run the command again")
            }
            return first
        }.remembered()
    }

    fileprivate static func file(_ path: String, namedBy source: String) -> Passphrase {
        let passphrase = Passphrase { try secret(inFile: path, namedBy: source, ifMissing: .locked) }
        // A pipe, such as a shell's <(…), can be read only once, so its content is kept.
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT != S_IFREG ? passphrase.remembered() : passphrase
    }

    private static func terminal(
        for secret: String = "a passphrase", hint: String = "give --passphrase-file, or set COFFER_PASSPHRASE_FILE"
    ) throws -> Terminal {
        guard let terminal = Terminal() else {
            throw CofferError(.locked, "\(secret) is needed, and there is no terminal to ask at", hint: hint)
        }
        return terminal
    }
}

private func secret(inFile path: String, namedBy source: String, ifMissing code: CofferError.Code) throws -> SecretBytes
{
    do {
        return try .passphrase(inFile: path)
    } catch let error as CofferError where error.code == .notFound {
        // The user may have given the secret in place of its path. So the text is shown only if it names a file in a
        // folder that exists.
        let isPlainlyPath = path.contains("/") && (try? Path.status(of: Path.folder(of: path))) != nil
        throw CofferError(
            code, "\(source) names a file that does not exist\(isPlainlyPath ? ": \(Path.quoted(path))" : "")",
            hint: "give the path of a file that holds the secret")
    } catch let error as CofferError {
        throw error.at(source)
    }
}
