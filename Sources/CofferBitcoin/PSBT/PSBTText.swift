import CofferEncoding

/// Decodes a PSBT from Base64 or hex, ignoring the white space and quotes that saving and copying add. Errors never
/// quote the text, because it could be a secret that was pasted by mistake.
enum PSBTText {
    /// The binary PSBT, from its magic bytes on.
    static func decode(_ saved: [UInt8]) throws -> [UInt8] {
        var text = try SavedText.utf8(saved).withoutSpaces[...]
        while text.count >= 2, let quote = text.first, quote == text.last, "\"'`".utf8.contains(quote) {
            text = text.dropFirst().dropLast()
        }
        let start = String(decoding: text.prefix(12), as: UTF8.self)
        let isHex = beginsHex(start)
        guard isHex || start.hasPrefix(base64Start) else { throw notPSBT(start) }
        let binary = text.withUnsafeBytes { isHex ? Hex.decode($0) : Base64.decode($0) }
        guard let binary, binary.starts(with: PSBT.magic) else {
            throw CofferError(
                .badInput, "the PSBT's \(isHex ? "hex" : "Base64") is cut short or has stray characters",
                hint: "copy the whole of one PSBT, and nothing else")
        }
        return binary
    }

    static let base64Start: String = "cHNidP"

    static func beginsHex(_ start: String) -> Bool {
        ["70736274ff", "0x70736274ff"].contains(where: start.lowercased().hasPrefix)
    }

    private static func notPSBT(_ start: String) -> CofferError {
        func reject(_ problem: String, _ hint: String) -> CofferError { CofferError(.badInput, problem, hint: hint) }
        if start.isEmpty { return reject("the input is empty", "give a PSBT in binary, Base64 or hex") }
        if start.hasPrefix("{") {
            return reject("the input is JSON, not a PSBT", "give only its \"psbt\" member, as `jq -r .psbt` prints it")
        }
        if ["ur:", "b$"].contains(where: start.lowercased().hasPrefix) {
            return reject(
                "the input is the text of a QR code (UR or BBQr), which Coffer does not read",
                "have the wallet save the PSBT as a file, or copy it as Base64")
        }
        if ["01000000", "02000000", "03000000"].contains(where: start.hasPrefix) {
            return reject(
                "the input looks like a raw transaction, not a PSBT",
                "have the wallet export a PSBT, which also tells the amounts being spent")
        }
        if start.hasPrefix("psbt") {
            return reject("the binary PSBT was damaged by being saved as text", "copy it as binary, or use Base64")
        }
        return reject("the input is not a PSBT", "a PSBT begins with cHNidP in Base64, or 70736274ff in hex")
    }
}

extension PSBT {
    /// Whether a file starts like a PSBT, even if the rest is malformed.
    package static func isMeant(by saved: [UInt8]) -> Bool {
        let text = (try? SavedText.utf8(saved))?.withoutSpaces ?? []
        let start = String(decoding: text.drop(while: "\"'".utf8.contains).prefix(12), as: UTF8.self)
        return saved.starts(with: magic) || PSBTText.beginsHex(start) || start.hasPrefix(PSBTText.base64Start)
    }
}

extension Array where Element == UInt8 {
    /// UTF-8 text without its white space, and without the invisible characters that come with text from a web page.
    var withoutSpaces: [UInt8] {
        guard contains(where: { $0 <= 0x20 || $0 >= 0x80 }) else { return self }
        guard contains(where: { $0 >= 0x80 }) else { return filter { !$0.isASCIISpace } }
        var (kept, bytes, parser) = ([UInt8](), makeIterator(), UTF8.ForwardParser())
        kept.reserveCapacity(count)
        while true {
            switch parser.parseScalar(from: &bytes) {
            case .emptyInput: return kept
            case .error: kept.append(0xFF)
            case .valid(let encoded):
                let properties = UTF8.decode(encoded).properties
                if !properties.isWhitespace && properties.generalCategory != .format { kept += encoded }
            }
        }
    }
}
