import CofferEncoding

/// The 16 bytes that identify a wallet's rows in a store that several wallets share.
struct WalletID: Sendable {
    let bytes: [UInt8]

    init(_ digits: String) throws {
        guard let bytes = Hex.decode(digits), bytes.count == 16 else {
            throw CofferError(
                .badInput, "the wallet id \(digits.quoted) is not 32 hex digits", advice: "\(.status) shows the id")
        }
        self.bytes = bytes
    }

    var hex: String { bytes.hex }
}
