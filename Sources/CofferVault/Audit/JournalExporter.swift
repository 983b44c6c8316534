import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem

/// A stretch of the journal in a file, with its signature beside it.
package struct JournalExport: Sendable {
    package let range: JournalRange
    /// The file's SHA-256.
    package let digest: Digest32

    package var json: JSON { .object(range.json.memberList + [JSON.Member("sha256", .string(digest.description))]) }
}

/// Writes exports, which anyone who has the public key can check with `openssl dgst`.
package struct JournalExporter {
    package enum Kind: String {
        case export = "coffer-journal-export"
        case archive = "coffer-journal-archive"
    }

    let journal: Journal
    let namedKeys: NamedKeyManager
    let kind: Kind
    let path: String
    let principal: Principal
    let progress: ProgressHandler?

    package static func signaturePath(of path: String) -> String { path + ".sig" }

    /// The file at the path, if it says that it holds this range.
    package func found(holding range: JournalRange) throws -> JournalExport? {
        try foundRange() == range ? JournalExport(range: range, digest: digestOfFile()) : nil
    }

    /// The range that the file at the path says it holds; nil if there is no file. Any other file is `exists`.
    private func foundRange() throws -> JournalRange? {
        guard let status = try Path.status(of: path) else { return nil }
        guard !status.isFolder else { throw Self.taken(path) }
        let file = try File(path: path)
        let start = try [UInt8](unsafeUninitializedCapacity: 1024) { $1 = try file.read(into: .init($0)) }
        guard let heading = try? JSON(parsing: Array(start.prefix { $0 != 0x0A })),
            heading["type"] == .string(kind.rawValue),
            let range = try? JournalRange(JSONField(heading).object())
        else { throw Self.taken(path) }
        return range
    }

    /// Writes and signs a range. If a stopped run left the file, with the start of that range, it is finished instead.
    ///
    /// `key` is the wallet's `journalKey`.
    package func write(_ wanted: JournalRange, signedBy key: NamedKey) throws -> JournalExport {
        let (found, signaturePath) = (try foundRange(), Self.signaturePath(of: path))
        let isSigned = try Path.status(of: signaturePath) != nil
        // An archive has a step to go after its signature. An export is then complete, and is never touched again.
        guard !isSigned || found?.count ?? 0 > 0 && kind == .archive else {
            throw Self.taken(found == nil ? signaturePath : path)
        }
        let range = found ?? wanted
        guard range.after == wanted.after, (0...wanted.count).contains(range.count) else { throw Self.taken(path) }

        var hasher = SHA256()
        if found == nil {
            try AtomicFile.create(path) { file in hasher = try render(range, for: key, file.write) }
        } else {
            hasher = try render(range, for: key) { _ in }
            try File(path: Path.folder(of: path)).sync()
        }
        let export = JournalExport(range: range, digest: hasher.finalized())
        guard try digestOfFile() == export.digest else {
            if found != nil { throw Self.taken(path) }
            throw CofferError(
                .failed, "\(Path.quoted(path)) did not read back as it was written", hint: "use another disk")
        }
        if isSigned {
            let signature = try? P256Signature(der: File(path: signaturePath).readAll(limit: .keyFile))
            guard let signature, try key.publicKey.isValid(signature, of: export.digest) else {
                throw Self.taken(signaturePath)
            }
        } else {
            let entry = JournalDraft(.journalExport, keyName: key.name, by: principal, details: export.json)
            let signature = try namedKeys.sign(export.digest, withNamedKey: key.name, recording: entry)
            try AtomicFile.create(signaturePath) { try $0.write(signature.der) }
        }
        return export
    }

    /// The text depends only on the range and the key, so that a second run can tell the file of the first.
    private func render(_ range: JournalRange, for key: NamedKey, _ write: ([UInt8]) throws -> Void) throws -> SHA256 {
        let heading = StoredFormat.stamp([
            "type": .string(kind.rawValue), "walletId": .string(namedKeys.records.authentication.walletID.hex),
            "publicKey": .string(key.publicKey.x963.hex),
        ])
        var hasher = SHA256()
        try journal.export(range, heading: heading) { text, entryCount in
            hasher.update(text)
            try write(text)
            progress?(entryCount, range.count)
        }
        return hasher
    }

    private func digestOfFile() throws -> Digest32 {
        let file = try File(path: path)
        var (hasher, buffer) = (SHA256(), [UInt8](repeating: 0, count: 1 << 16))
        try buffer.withUnsafeMutableBytes { buffer in
            while case let count = try file.read(into: buffer), count > 0 {
                hasher.update(UnsafeRawBufferPointer(rebasing: buffer[..<count]))
            }
        }
        return hasher.finalized()
    }

    package static func taken(_ path: String) -> CofferError {
        CofferError(
            .exists, "there is already a file \(Path.quoted(path))", hint: "choose another path: no file is overwritten"
        )
    }
}

extension Vault {
    package func exporter(
        of kind: JournalExporter.Kind, to path: String, by principal: Principal, progress: ProgressHandler?
    )
        -> JournalExporter
    {
        JournalExporter(
            journal: journal, namedKeys: namedKeys, kind: kind, path: path, principal: principal, progress: progress)
    }
}
