import CofferEncoding

/// A watch-only wallet or a multisig, read from the file in which another program hands it over.
package struct WalletFile: Sendable {
    package let descriptor: BitcoinDescriptor
    /// What the file was, for people, or nil if it was only descriptors.
    package let format: String?
    /// Whether the file gives its first address, which has been checked.
    package private(set) var isAddressChecked: Bool = false

    /// Finds the format itself. The bytes may be in any encoding that `SavedText` takes. They may lie in secret
    /// memory, and are not copied out of it if they plainly hold a private key.
    package init(_ saved: some Collection<UInt8>) throws {
        try BitcoinDescriptor.limit.check(saved.count)
        if let error = UnreadWalletFile.error(for: saved) { throw error }
        // Without its zeros, ASCII in UTF-16 is plain ASCII.
        try DescriptorText.refusePrivateKeys(in: saved.lazy.filter { $0 != 0 })
        let text = try SavedText.string(Array(saved)).plainForWalletFile
        try DescriptorText.refusePrivateKeys(in: text.utf8)
        let lines = text.split(separator: "\n", omittingEmptySubsequences: false).map { String($0).trimmed }
        if let json = try Self.json(in: lines) {
            let (body, format) = try JSONWalletFile.read(json)
            (descriptor, self.format) = (try BitcoinDescriptor(body: body), format)
        } else if let record = try BSMSRecord(lines) {
            (descriptor, format, isAddressChecked) = (record.descriptor, "a BSMS record", true)
        } else if case let found = try DescriptorScanner.descriptors(in: text), !found.isEmpty {
            // This is how Specter's QR code begins.
            let isSpecters = text.trimmed.hasPrefix("addwallet ")
            let body = try DescriptorText.body(of: found)
            descriptor = try BitcoinDescriptor(body: isSpecters ? DescriptorText.withBothBranches(body) : body)
            format = isSpecters ? "Specter's wallet" : nil
        } else if let setup = try MultisigSetup(coldcardLines: lines) {
            (descriptor, format) = (try BitcoinDescriptor(body: setup.body()), "a Coldcard multisig file")
        } else {
            throw UnreadWalletFile.error(forText: text)
        }
    }

    /// The JSON that the lines hold, perhaps under a title or in a code fence, or nil if they hold none.
    private static func json(in lines: [String]) throws -> JSON? {
        let start = lines.firstIndex { line in
            // A key's origin also begins with a bracket, and a wrapped Taproot tree with a brace.
            guard line.first == "{" || line.first == "[" else { return false }
            return line.dropFirst().first { $0 != " " && $0 != "{" }.map { $0 == "\"" } ?? true
        }
        guard let start, try DescriptorScanner.descriptors(in: lines[..<start].joined(separator: "\n")).isEmpty
        else { return nil }
        let text = lines[start...].map { $0.hasPrefix("```") ? "" : $0 }.joined(separator: "\n")
        return try JSON(parsing: Array(text.utf8), firstLine: start + 1)
    }
}

extension BitcoinDescriptor {
    /// Reads the file in which another wallet hands over a multisig or a watch-only wallet: descriptors, a BSMS record,
    /// Coldcard's text, or the JSON of Bitcoin Core, Specter, Caravan or Electrum.
    public init(file: [UInt8]) throws {
        self = try WalletFile(file).descriptor
    }
}

extension DescriptorText {
    /// Gives both branches to each xpub that has no steps or only the receive branch, for formats that imply the rest.
    static func withBothBranches(_ body: String) -> String {
        rewritingXpubs(in: body) { if $0.steps.isEmpty || $0.steps == "/0/*" { $0.steps = WrittenXpub.bothBranches } }
    }
}
