import CofferCrypto
import CofferEncoding
import CofferSecrets

/// Finds the one key in a text that has other things in it, whatever program wrote it. All of it stays in secret memory.
///
/// A key is whatever proves to be one: WIF, an extended key or BIP-39 words by their checksum, and 64 hex digits by a
/// label that says so or by their address. Keys that derive from a root in the text count as that root. If more than one
/// key is left, none is taken.
struct KeySearch {
    private struct Candidate {
        let line: Int
        /// Nil for words.
        let token: Token?
        let read: () throws -> ImportedKey
    }

    private let text: UnsafeRawBufferPointer
    /// The text with blanks for its comments.
    private let live: UnsafeRawBufferPointer
    private let tokens: [Token]

    /// More addresses than these are not looked at, since looking for one in a root takes up to a thousand derivations.
    private static let addressLimit: Int = 8

    private init(_ text: UnsafeRawBufferPointer, live: UnsafeRawBufferPointer) throws {
        (self.text, self.live, tokens) = (text, live, try Token.all(in: text))
    }

    /// The key among the text, or nil if there is nothing like one.
    static func key(in text: SecretBytes, password: SecretBytes?) throws -> ImportedKey? {
        try with(text) { try $0.key(password: password) }
    }

    /// The addresses that the comments give, in a text that is otherwise only a key.
    static func addresses(inCommentsOf text: SecretBytes) throws -> [StatedAddress] {
        guard text.withBytes({ $0.contains(UInt8(ascii: "#")) }) else { return [] }
        return try with(text) { search in
            search.addresses(ofKeyUnder: nil, among: search.tokens.filter(search.isComment))
        }
    }

    private static func with<Value>(_ text: SecretBytes, _ body: (KeySearch) throws -> Value) throws -> Value {
        let live = try text.blanking { line in
            if line.isCodeFence || line.trimmed.begins(with: "//") { return 0..<line.count }
            // A mark such as "#1" numbers a word or an account, and is not a comment.
            let start = line.indices.first { index in
                line[index] == UInt8(ascii: "#") && (index == 0 || line[index - 1].isASCIISpace)
                    && line.dropFirst(index + 1).first?.isASCIIDigit != true
            }
            return (start ?? line.count)..<line.count
        }
        return try text.withBytes { text in try live.withBytes { try body(KeySearch(text, live: $0)) } }
    }

    private func isComment(_ token: Token) -> Bool { live[token.range.lowerBound] == 0x20 }

    private func key(password: SecretBytes?) throws -> ImportedKey? {
        let runs = try WordRuns(in: live)
        // A key in a comment has been put aside, but Core's `dumpwallet` gives its root in one.
        let values = tokens.filter { $0.form != .address && (!isComment($0) || $0.isExtendedKey) }
        let addresses = tokens.filter { $0.form == .address }.prefix(Self.addressLimit)
        let (sure, others) = try values.enumerated().reduce(into: ([Token](), [Token]())) { groups, entry in
            let token = entry.element
            let isSure =
                try token.form != .hex || token.label?.namesKey == true
                || entry.offset < Self.addressLimit && hasAddress(token, among: addresses)
            if isSure { groups.0.append(token) } else { groups.1.append(token) }
        }
        func candidate(_ token: Token) -> Candidate {
            Candidate(line: token.line, token: token) { try token.key(in: text) }
        }
        // A few listed words may be prose. Beside a phrase they may also be the rest of it.
        let stretches = runs.ranges.filter { sure.isEmpty || !isChineseProse($0.range, count: $0.count) }
        let hasPhrase = stretches.contains { $0.count >= 11 }
        let phrases = (hasPhrase ? stretches.prefix(Self.addressLimit) : []).map { run in
            let first = live[run.range].firstIndex { $0.isASCIILetter || $0 >= 0x80 } ?? run.range.lowerBound
            return Candidate(line: text.line(at: first), token: nil) {
                guard let key = try ImportedKey(words: live.part(run.range), passphrase: password) else {
                    throw CofferError(.badInput, "the words are not one BIP-39 phrase", hint: "give only the phrase")
                }
                return key
            }
        }
        // A root stands for the most, and WIF says more than hex: whether the key is compressed.
        let ranked = [
            sure.filter(\.isExtendedKey), sure.filter { $0.form == .base58Key && !$0.isExtendedKey },
            sure.filter { $0.form != .base58Key },
        ]
        let candidates = phrases + ranked.joined().map(candidate)
        guard let chosen = candidates.first else {
            guard others.isEmpty else { throw Self.bareHashes(on: others.map(\.line)) }
            return nil
        }
        var key: ImportedKey
        do {
            key = try chosen.read()
        } catch {
            // What has neither a checksum nor a label may be a piece of something longer.
            if let token = chosen.token, token.label == nil, candidates.count == 1 { return nil }
            throw chosen.line == 1 ? error : CofferError(error).at("line \(chosen.line)")
        }
        let doubtful = others.filter { $0.label?.rulesOutKey != true }.map(candidate)
        try absorb(candidates.dropFirst() + doubtful, into: &key, on: chosen.line)
        try check(password, for: key, isPhrase: chosen.token == nil, setting: runs.passphrase)
        key.statedAddresses = self.addresses(ofKeyUnder: chosen.token?.label ?? sure.first?.label, among: tokens)
        key.line = chosen.line
        return key
    }

    /// The Chinese lists hold the commonest characters, so most sentences are made of listed words. Wallets put spaces
    /// between a phrase's words, and one without them is still known by its checksum.
    private func isChineseProse(_ range: Range<Int>, count: Int) -> Bool {
        let piece = live.part(range)
        let groups = piece.indices.count { piece[$0] >= 0x80 && ($0 == 0 || piece[$0 - 1] < 0x80) }
        return groups > 0 && 2 * groups < count && !piece.contains(where: \.isASCIILetter)
            && (try? Mnemonic(piece.trimmed)) == nil
    }

    /// Throws unless each of the candidates is `key` again, or derives from it.
    private func absorb(_ candidates: [Candidate], into key: inout ImportedKey, on line: Int) throws {
        guard !candidates.isEmpty else { return }
        let family = try KeyFamily(key)
        var strangers: [Int] = []
        var oddPath: DerivationPath?
        for candidate in candidates {
            // Once it is clear that nothing will be taken, the rest is not worth reading.
            guard strangers.count <= Self.linesNamed else { break }
            let path = candidate.token?.path(in: text)
            guard let other = try? candidate.read(), try family.includes(other, at: path) else {
                strangers.append(candidate.line)
                continue
            }
            if let path, KeyFamily.isOdd(path) { oddPath = oddPath ?? path }
            if key.children.count < Self.addressLimit, case .single(let child) = other.secret {
                key.children.append((try child.publicKey(), other.isCompressed))
            }
        }
        guard strangers.isEmpty else {
            throw CofferError(
                .badInput, "the text has more than one key, or what may be one, on \(Self.naming([line] + strangers))",
                advice: "give only the line that is meant, or import a table with a key column \(.asBatch)")
        }
        if let oddPath {
            key.warnings.append(
                "the file's keys are on paths like \(oddPath), and Coffer gives out addresses on the standard paths: "
                    + "it signs a PSBT that names the old ones, but does not show them")
        }
    }

    private func check(_ password: SecretBytes?, for key: ImportedKey, isPhrase: Bool, setting: Int?) throws {
        guard isPhrase || password?.isEmpty != false else {
            throw CofferError.unexpectedPassword(for: "a key in \(key.format)")
        }
        guard isPhrase, password == nil, let setting else { return }
        throw CofferError(
            .badInput, "line \(text.line(at: setting)) gives a passphrase, without which the words are another wallet",
            advice: "if it is the words' passphrase, \(.givePassword); if not, remove the line")
    }

    private func hasAddress(_ token: Token, among addresses: ArraySlice<Token>) throws -> Bool {
        guard !addresses.isEmpty, let key = try? BareKey(token.text).hexKey() else { return false }
        let digits = String(try Keystore.address(of: key).prefixedHex.dropFirst(2))
        return addresses.contains { $0.text.part(max(0, $0.text.count - 40)...).equalsIgnoringCase(digits) }
    }

    /// The addresses that are given as the key's own. They are public, so they may leave secret memory.
    private func addresses(ofKeyUnder label: Label?, among candidates: [Token]) -> [StatedAddress] {
        // An address in a comment may belong to a key that was put aside with it.
        let trustsComments = !tokens.contains { isComment($0) && $0.form != .address && !$0.isExtendedKey }
        let stated = candidates.lazy.filter { token in
            token.form == .address && (trustsComments || !isComment(token))
                && token.label?.namesOwnAddress(ofKeyUnder: label) ?? true
        }
        return stated.prefix(Self.addressLimit).map {
            StatedAddress(text: ($0.lacksPrefix ? "0x" : "") + String(decoding: $0.text, as: UTF8.self), line: $0.line)
        }
    }

    private static let linesNamed: Int = 5

    private static func naming(_ lines: [Int]) -> String {
        let distinct = Set(lines).sorted()
        let names = distinct.prefix(linesNamed).map(String.init) + (distinct.count > linesNamed ? ["others"] : [])
        return "\(distinct.count == 1 ? "line" : "lines") \(names.listed())"
    }

    private static func bareHashes(on lines: [Int]) -> CofferError {
        CofferError(
            .badInput, "nothing says that the 64 hex digits on \(naming(lines)) are a private key, and not a hash",
            advice: "put PRIVATE_KEY= before the key, or give it alone; many keys go in a table, \(.asBatch)")
    }
}
