import Coffer
import CofferSystem

extension Parameter {
    static let passwordFile: Parameter = .option(
        "--password-file", "FILE", "A file that holds the keystore's or PEM's password, or the BIP-39 passphrase")
    static let expectAddress: Parameter = .option(
        "--expect-address", "ADDRESS", "Store nothing unless the key has this Ethereum or Bitcoin address")
    static let encryptedTo: Parameter = .option(
        "--encrypted-to", "P256NAME", "The file was encrypted to this P-256 key of the enclave's, with Apple's ECIES")
}

extension Command {
    static let keyImport: Command = Command(
        "key import", summary: "Bring in a key, or with --batch many",
        details: """
            Coffer finds the format itself: hex, WIF, BIP-39 words, an xprv, a keystore or PEM. The key may stand among
            other text, as in a .env file or Bitcoin Core's dumpwallet. At a terminal, with no file, it can be pasted
            unseen, and an encrypted file's password is asked for.

            A batch passes over the keys that the wallet has and lists each failure, so it can be run again.
            """,
        parameters: [
            Parameter.newKeyName.optional, .input("The key"), .passwordFile, .expectAddress, .exportable, .encryptedTo,
            .importBatch,
            .prefix, .passwordFolder,
        ],
        exclusive: [
            [.importBatch, .newKeyName], [.importBatch, .expectAddress], [.importBatch, .encryptedTo],
            [.passwordFile, .passwordFolder],
        ],
        example: """
            coffer key import hot key.txt
            coffer key import cold words.txt --password-file passphrase.txt --expect-address bc1q…
            coffer key import --batch keystore/ --password-file password.txt
            """
    ) { call in
        try call.has(.importBatch) ? importBatch(call) : importOne(call)
    }

    static let keyExport: Command = Command(
        "key export", summary: "Print a key as an encrypted keystore",
        details: """
            Only a single key that was made --exportable can be exported, and the journal records it. The keystore is of
            version 3, which most Ethereum wallets open.
            """,
        parameters: [
            .keyName, Parameter.passwordFile.required.described(as: "A file that holds the keystore's password"),
        ],
        example: "coffer key export hot --password-file password.txt > hot.json"
    ) { call in
        let password = try call.password(inFile: .passwordFile) ?? SecretBytes(copying: [])
        call.output.print(line: try call.wallet().exportKey(call.value(.keyName), password: password))
    }

    private static func importOne(_ call: Invocation) throws {
        if let stray = [Parameter.prefix, .passwordFolder].first(where: call.has) {
            throw call.command.misuse("\(stray.name) is only for --batch")
        }
        let name = try checkedName(call.value(.newKeyName), of: "key")
        let expected = try call.parsed(.expectAddress, by: ExpectedAddress.init)
        var password = try call.password(inFile: .passwordFile)
        let wallet = try call.wallet()
        let file =
            try call[.encryptedTo].map {
                try wallet.decryptKeyFile(call.input().readAll(limit: .keyFile), withNamedKey: $0)
            }
            ?? call.secretInput()
        if password == nil, ImportedKey.isEncrypted(file) {
            password = try Terminal()?.secretLine(prompt: "The key file's password: ")
        }
        let imported = try ImportedKey(file: file, password: password)
        let (key, path) = try wallet.vault.keys(for: .operator).importKey(
            imported, named: name, isExportable: call.has(.exportable), expecting: expected)

        call.output.print(key)
        call.output.remark("read as \(imported.format)" + (imported.line.map { ", from line \($0)" } ?? ""))
        if expected == nil { imported.warnings.forEach(call.output.warn) }
        if let expected, let path, path != .root { call.output.remark("\(expected) is at \(path)") }
        if key.kind == .hd, password?.isEmpty == false, expected == nil, imported.statedAddresses.isEmpty {
            call.output.warn("a mistyped passphrase gives another wallet: compare an address before funds arrive")
        }
    }
}
