import CofferEncoding
import CofferSecrets

/// The one private key in a PEM file (RFC 7468), decoded from Base64.
struct PEMBlock {
    /// The key's DER, which is still encrypted if the file is.
    let der: SecretBytes
    /// The value of OpenSSL's traditional `DEK-Info` header: a cipher, a comma and an IV.
    let encryption: SecretBytes?

    static let opening: String = "-----BEGIN "

    /// Finds the key among whatever else the text holds, such as `EC PARAMETERS`, a certificate or comments.
    init(in text: UnsafeRawBufferPointer) throws {
        var key: (body: Range<Int>, line: Int)?
        var other: String?
        var position = 0
        while let begin = text.range(of: Self.opening, from: position) {
            guard let dashes = text.range(of: "-----", from: begin.upperBound),
                let end = text.range(of: "-----", from: dashes.upperBound),
                text.part(end.upperBound...).begins(with: "END ")
            else {
                throw CofferError(
                    .badInput, "the PEM block that begins on line \(text.line(at: begin.lowerBound)) has no END line",
                    hint: "copy the whole file again")
            }
            position = end.upperBound
            let label = text.part(begin.upperBound..<dashes.lowerBound)
            guard Self.keyLabels.contains(where: label.equalsIgnoringCase) else {
                other = Self.otherLabels.first { label.range(of: $0.key) != nil }?.value ?? other
                continue
            }
            let line = text.line(at: begin.lowerBound)
            if let key {
                throw CofferError(
                    .badInput, "the file holds more than one private key, on lines \(key.line) and \(line)",
                    hint: "put each in a file of its own")
            }
            key = (dashes.upperBound..<end.lowerBound, line)
        }
        guard let key else {
            throw CofferError(
                .badInput, other.map { "the file holds \($0)" } ?? "the file holds no private key in PEM form",
                hint: "give the file that has a BEGIN PRIVATE KEY or BEGIN EC PRIVATE KEY line")
        }
        self = try Self.withRealLineEnds(text.part(key.body)).withBytes { try PEMBlock(body: $0, line: key.line) }
    }

    private init(body: UnsafeRawBufferPointer, line: Int) throws {
        var base64 = body
        var encryption: SecretBytes?
        if let header = body.range(of: "DEK-Info:") {
            let rest = body.part(header.upperBound...).trimmed
            let end = rest.firstIndex(where: \.isASCIISpace) ?? rest.count
            encryption = try SecretBytes(copying: rest.part(..<end))
            base64 = rest.part(end...)
        }
        self.encryption = encryption
        der = try SecretBytes(capacity: base64.count) { der in
            guard let count = Base64.decode(base64, into: der) else {
                throw CofferError(
                    .badInput, "the PEM block that begins on line \(line) is not valid Base64",
                    hint: "a character was lost or changed: copy the whole file again")
            }
            return count
        }
    }

    /// Turns each literal `\n` or `\r` into a line end. A key that has been through JSON or an environment file has
    /// these.
    private static func withRealLineEnds(_ body: UnsafeRawBufferPointer) throws -> SecretBytes {
        try SecretBytes(count: body.count) { output in
            output.copyMemory(from: body)
            for index in body.indices.dropLast() where body[index] == .backslash && body[index + 1].isOne(of: "nr") {
                (output[index], output[index + 1]) = (.lineFeed, .lineFeed)
            }
        }
    }

    /// The text of a block, in lines of 64 characters.
    static func text(label: String, der: SecretBytes) throws -> SecretBytes {
        let (head, foot) = ("\(opening)\(label)-----\n".utf8, "-----END \(label)-----\n".utf8)
        let lines = (der.count + 47) / 48
        return try SecretBytes(count: head.count + Base64.encodedCount(der.count) + lines + foot.count) { text in
            text.initializeMemory(as: UInt8.self, repeating: .lineFeed)
            text.copyBytes(from: head)
            der.withBytes { der in
                for line in 0..<lines {
                    let bytes = der.part(48 * line..<min(48 * line + 48, der.count))
                    Base64.encode(bytes, into: .init(rebasing: text[(head.count + 65 * line)...]))
                }
            }
            UnsafeMutableRawBufferPointer(rebasing: text.suffix(foot.count)).copyBytes(from: foot)
        }
    }

    private static let keyLabels: [String] = ["private key", "ec private key", "encrypted private key"]

    /// Descriptions of other kinds of block, by a part of their label. The label itself is never shown, since in a
    /// damaged file it could hold a key.
    private static let otherLabels: KeyValuePairs<String, String> = [
        "PUBLIC KEY": "a public key, and no private key", "CERTIFICATE": "a certificate, and no private key",
        "RSA": "an RSA key, which is on no elliptic curve", "OPENSSH": "an OpenSSH key, which Coffer does not read",
        "PGP": "PGP data, which Coffer does not read",
    ]
}
