import CofferEncoding

/// Files that people bring in place of a wallet's descriptor. Each is called what it is, with the way forward.
enum UnreadWalletFile {
    /// The error for a file that is known by its first bytes, or nil.
    static func error(for saved: some Collection<UInt8>) -> CofferError? {
        let start = saved.drop(while: \.isASCIISpace)
        // Berkeley DB has its mark twelve bytes in.
        if saved.dropFirst(12).starts(with: [0x62, 0x31, 0x05, 0x00]) { return coreDatabase }
        return byStart.first { $0.starts.contains { start.starts(with: $0.utf8) } }?.error
    }

    /// The error for text in which nothing was found.
    static func error(forText text: String) -> CofferError {
        let words = text.split { !$0.isLetter && !$0.isNumber }
        if words.count == 1, words[0].utf8.count > 200, Hex.decode(String(words[0])) != nil {
            return error("hex, as an encrypted BSMS record is", "have the coordinator export it without encryption")
        }
        guard words.contains(where: { $0.utf8.count > 100 && $0.dropFirst().hasPrefix("pub") }) else {
            return CofferError(
                .badInput, words.isEmpty ? "the file is empty" : "the file has no descriptor",
                hint: "give descriptors, a BSMS record, or the wallet's file for Coldcard, Specter or Caravan")
        }
        return keysOnly
    }

    static let keysOnly: CofferError = CofferError(
        .badInput, "the file has a signer's keys, but no wallet: it gives no script or threshold",
        hint: "give each signer's keys to the program that sets up the multisig, and register what that exports")

    static func error(_ kind: String, _ hint: String) -> CofferError {
        CofferError(.badInput, "the file is \(kind), which Coffer does not read as a wallet", hint: hint)
    }

    static let sparrow: CofferError = error("Sparrow's own wallet file", "have Sparrow export an Output Descriptor")

    private static let coreDatabase: CofferError = error(
        "a database, such as Bitcoin Core's wallet.dat", "give what `bitcoin-cli listdescriptors` prints")

    private static let byStart: [(starts: [String], error: CofferError)] = [
        (["psbt", "cHNidP8", "70736274ff"], error("a PSBT", "export the wallet's descriptor, and not a transaction")),
        (["ur:", "UR:", "B$"], error("the text of a QR code (UR or BBQr)", "export the wallet as a text file")),
        (["SQLite format 3"], coreDatabase), (["H:2,", "H2encrypt", "SPRW1"], sparrow),
        (["QklFMQ", "QklFMg"], error("an encrypted Electrum wallet", "save a watch-only copy with no password")),
        (
            ["%PDF", "PK\u{3}\u{4}", "{\\rtf"],
            error("a document or an archive", "copy the descriptor into a text file")
        ),
    ]
}
