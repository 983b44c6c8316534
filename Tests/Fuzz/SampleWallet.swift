import Coffer
import CofferSystem
import CofferTestSupport

@testable import CofferVault

/// The backup and recovery file of a real wallet with every kind of item, made once for a folder.
struct SampleWallet {
    let recoveryKey: RecoveryKey
    let backup: [UInt8]

    init(folder: String) throws {
        let backupFile = Path.join(folder, "backup.json")
        let recoveryFile = Path.join(folder, "recovery.pem")
        if try Path.status(of: backupFile) == nil {
            let temporary = try TemporaryFolder()
            defer { withExtendedLifetime(temporary) {} }
            let wallet = try Wallet.create(
                folder: temporary["wallet"], passphrase: Passphrase(.random(count: 32)), recoveryFile: recoveryFile,
                options: WalletOptions(kdfCost: .low))
            try Self.fill(wallet)
            try wallet.backUp(to: backupFile)
        }
        backup = try File(path: backupFile).readAll(limit: .json)
        recoveryKey = try RecoveryKey(files: [recoveryFile])
    }

    /// The backup's items, decrypted as docs/format.md says.
    func items() throws -> [JSON] {
        let backup = try JSON(parsing: backup)
        let wrapped = try backup.field("keys").map { try $0.base64() }[0]
        let key = try SymmetricKey(SecretBytes(copying: recoveryKey.key.decrypt(wrapped)))
        return try backup.field("items").map { try JSON(parsing: key?.open($0.base64()) ?? []) }
    }

    private static func fill(_ wallet: Wallet) throws {
        _ = try wallet.makeKey(named: "hot")
        _ = try wallet.rotateKey(named: "hot")
        _ = try wallet.disableKey("hot@1")
        _ = try wallet.makeKey(named: "deposits", kind: .hd)
        _ = try wallet.nextBitcoinAddresses(on: .key("deposits"))
        _ = try wallet.register(wallet.bitcoinDescriptor(of: .key("deposits")), as: "vault", for: "deposits")
        _ = try wallet.makeNamedKey("inbox", for: .sign)
        try wallet.storeKey(NISTPrivateKey(curve: .p256), label: "own")
        try wallet.setPolicy(Policy(parsing: Seeds.file("Examples/payout-day/policy.json")))
    }
}
