import Coffer
import CofferTestSupport

/// Whatever is read as a share is written and read back as the same, and gives no secret but the one that was split.
struct ShareTarget: FuzzTarget {
    static let name = "share"

    private static let secret: [UInt8] = Array(1...32)
    private let shares: [Share]

    init(folder: String) throws {
        shares = try Share.split(SecretBytes(copying: Self.secret), as: ShareScheme(threshold: 2, of: 3))
    }

    func seeds() throws -> [[UInt8]] {
        let id = String(repeating: "ab", count: 16)
        let page = try SharePage.text(of: shares[1], among: 3, walletID: id, recoveryKeyID: id, made: "2026-01-31")
        let words = try shares[2].text().withBytes { String(decoding: $0, as: UTF8.self) }.split(
            whereSeparator: \.isWhitespace)
        let numbered = words.enumerated().map { "\($0 + 1). \($1.prefix(4).uppercased())" }.joined(separator: "\r\n")
        return [page.withBytes { Array($0) }, Array(numbered.utf8), numbered.inUTF16]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let share = try unlessRefused({ try SharePage(parsing: SecretBytes(copying: input)) })?.share else {
            return false
        }
        try require(Share(parsing: share.text()).text().equals(share.text()), "a share reads back")
        if let secret = try unlessRefused({ try Share.combine([shares[0], share]) }) {
            try require(secret.withBytes { Array($0) } == Self.secret, "shares give the secret that was split")
        }
        return true
    }
}
