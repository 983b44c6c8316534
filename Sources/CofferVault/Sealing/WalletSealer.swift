import CofferEncoding
import CofferRecords
import CofferSecrets

/// Seals data under a key that comes from the wallet's authentication key.
package struct WalletSealer: Sealing {
    let records: RecordStore

    /// Sealed data begins with these bytes, its format's version and the wallet's id.
    private static let sealMark: [UInt8] = Array("CFS".utf8)
    private static let sealVersion: UInt8 = 1

    private var sealHeader: [UInt8] { Self.sealMark + [Self.sealVersion] + records.authentication.walletID }

    package func seal(_ bytes: [UInt8]) throws -> [UInt8] {
        try SizeLimit.message.check(bytes.count)
        return try bytes.withUnsafeBytes { try sealingKey().seal($0, header: sealHeader) }
    }

    package func unseal(_ sealed: [UInt8]) throws -> [UInt8] {
        let header = sealHeader
        try SizeLimit.message.check(sealed.count - header.count - SymmetricKey.overhead)
        guard sealed.starts(with: Self.sealMark), sealed.count >= header.count else {
            throw CofferError.sealBroken("does not begin as \(.sealing) writes it")
        }
        guard sealed[3] <= Self.sealVersion else {
            throw CofferError.newerFormat(of: "the sealed data", format: Int(sealed[3]), known: Int(Self.sealVersion))
        }
        guard sealed[4..<header.count] == header[4...] else {
            throw CofferError.sealBroken(
                "is for the wallet \(Array(sealed[4..<header.count]).hex), and this is \(records.authentication.walletID.hex)"
            )
        }
        guard let bytes = try sealingKey().open(sealed, headerCount: header.count) else {
            throw CofferError.sealBroken()
        }
        return bytes
    }

    private func sealingKey() throws -> SymmetricKey {
        _ = try records.snapshot()  // A machine that was retired stops here.
        return try records.authentication.derivedKey(for: "seal")
    }
}
