import CofferEncoding
import CofferSecrets

/// A share of a recovery key, with the notes that tell whoever finds it, years later, what it is.
///
/// The checksum covers only the words. So the notes are a label that proves nothing, and may be left out.
package struct SharePage: Sendable {
    package let share: Share
    package let walletID: String?
    package let recoveryKeyID: String?

    private static let walletLabel: String = "# Wallet: "
    private static let keyLabel: String = "# Recovery key: "

    package init(parsing saved: SecretBytes) throws {
        share = try Share(parsing: saved)
        (walletID, recoveryKeyID) = try saved.plainText().withBytes {
            (Self.id(after: Self.walletLabel, in: $0), Self.id(after: Self.keyLabel, in: $0))
        }
    }

    /// Whether a recovery file is meant as a share, however badly it is typed, rather than as a whole key in PEM.
    package static func isMeant(by saved: SecretBytes) throws -> Bool {
        try saved.plainText().withoutComments().withBytes {
            $0.range(of: "-----BEGIN") == nil && $0.range(of: "PRIVATE KEY") == nil
        }
    }

    /// The page to print.
    package static func text(of share: Share, among count: Int, walletID: String, recoveryKeyID: String, made: String)
        throws -> SecretBytes
    {
        let notes = """
            # COFFER RECOVERY SHARE \(share.index + 1) OF \(count)
            #
            # Any \(share.threshold) of the \(count) shares are needed. With a backup, they open every key
            # of the wallet. Keep this page offline, and apart from the others.
            #
            # This is NOT a seed phrase: never enter it into a hardware wallet. It is a
            # SLIP-39 share, with no passphrase, of a P-256 private key.
            #
            \(walletLabel)\(walletID)
            \(keyLabel)\(recoveryKeyID)
            # Set: \(share.family.identifier)
            # Made: \(made)
            #
            # To use it, type the 33 words into a file, row by row, and give that file
            # to Coffer as a recovery file. The notes may be left out.


            """
        return try SecretBytes(copying: notes.utf8).appending(share.text())
    }

    private static func id(after label: String, in text: UnsafeRawBufferPointer) -> String? {
        guard let digits = text.range(of: label).map({ text[$0.upperBound...].prefix(32) }), digits.count == 32,
            digits.allSatisfy({ Hex.value(of: $0) != nil })
        else { return nil }
        return String(decoding: digits, as: UTF8.self).lowercased()
    }
}
