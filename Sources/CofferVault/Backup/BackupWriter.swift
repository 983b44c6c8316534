import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferSystem

/// Writes a backup as one JSON document, which docs/format.md describes. It needs only the recovery keys' public halves.
///
/// Each entry is encrypted alone, and the key to them stands at both ends of the file, so damage costs only the entries
/// that it touches. The closing MAC covers everything, so that nothing can be left out or brought in from another backup.
struct BackupWriter {
    private let file: File
    private let authentication: AuthenticationKey
    private let fileKey: SymmetricKey
    private let wrappedKeys: JSON
    private var hasher: SHA256 = SHA256()
    private var pending: [UInt8]
    private var separator: String = "\n\""

    /// In a kept folder, `part` is the number of a file of changes: this one's, or the first that follows a full backup.
    init(_ type: BackupType, part: Int?, to file: File, for manifest: Manifest, authentication: AuthenticationKey)
        throws
    {
        let fileKey = try SymmetricKey()
        (self.file, self.authentication, self.fileKey) = (file, authentication, fileKey)
        wrappedKeys = .strings(
            try manifest.enclaveKeys.filter { $0.isRecovery && $0.isActive }
                .map { try Envelope.algorithm.encrypt(fileKey.bytes, to: $0.key.publicKey).base64 })
        let header = StoredFormat.stamp(
            .members([
                "type": .string(type.rawValue), "walletId": .string(authentication.walletID.hex),
                "created": .string(WallClock.timestamp(WallClock.milliseconds)), "part": part.map(JSON.integer),
                "keys": wrappedKeys,
            ])
        ).bytes
        hasher.update(header)
        pending = header.dropLast() + #","items":["#.utf8
    }

    /// Writes entries that were checked, each on a line.
    mutating func write(_ entries: [BackupEntry]) throws {
        let sealed = try Parallel.map(entries) { [fileKey] entry -> (text: [UInt8], line: String) in
            let text = entry.text
            return (text, try text.withUnsafeBytes { try fileKey.seal($0) }.base64)
        }
        for (text, line) in sealed {
            hasher.update(text)
            pending += separator.utf8
            pending += line.utf8
            pending.append(UInt8(ascii: "\""))
            separator = ",\n\""
        }
        try file.write(pending)
        pending.removeAll(keepingCapacity: true)
    }

    mutating func finish() throws {
        let mac = try authentication.mac(hasher.finalized().bytes[...], context: BackupType.macContext)
        let trailer: JSON = ["spareKeys": wrappedKeys, "mac": .string(mac)]
        try file.write(pending + "\n],".utf8 + trailer.bytes.dropFirst() + "\n".utf8)
    }
}
