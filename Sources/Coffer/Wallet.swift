/// A wallet that is open: its enclave key is unlocked, and none of its keys is in the clear.
///
/// Threads may share a wallet, and other processes may use and change it meanwhile: each call sees what they did.
/// Every error is a `CofferError`. A call with no `as:` is the operator's, whom the policy does not bind.
public final class Wallet: Sendable {
    package let vault: Vault
    package let engine: Engine

    package init(_ vault: Vault) {
        (self.vault, engine) = (vault, Engine(vault))
    }

    /// A hash of the wallet's authentication key, the same on every machine and after a restore: 32 hex digits.
    public var id: String { vault.id }

    /// Opens the wallet in a folder.
    public static func open(folder: String, passphrase: Passphrase) throws -> Wallet {
        Wallet(try .open(folder: folder, passphrase: passphrase))
    }

    /// Makes a wallet in a folder, with a recovery key in a new file that belongs offline.
    ///
    /// With no `recoveryFile`, a lost passphrase or enclave is the loss of every key, and there can be no backup.
    ///
    /// It is `refused` if the recovery file would lie inside the folder, if other users can write to the folder, if the
    /// software enclave's passphrase has fewer than 12 characters, or if the keychain's URI holds a password.
    public static func create(
        folder: String, passphrase: Passphrase, recoveryFile: String?, options: WalletOptions = WalletOptions()
    ) throws -> Wallet {
        Wallet(
            try .create(
                in: WalletDirectory(folder: folder), passphrase: passphrase, recoveryFile: recoveryFile,
                options: options))
    }

    /// The same, with the recovery key split into SLIP-39 shares, `share-1.txt` and so on, in `sharesFolder`.
    ///
    /// The whole key is written nowhere. Print each share, give it to its keeper, and erase the files.
    public static func create(
        folder: String, passphrase: Passphrase, sharesFolder: String, shares: ShareScheme,
        options: WalletOptions = WalletOptions()
    ) throws -> Wallet {
        Wallet(
            try .create(
                in: WalletDirectory(folder: folder), passphrase: passphrase, recoveryFile: sharesFolder, shares: shares,
                options: options))
    }

    /// A wallet for tests, which touches no disk and ends with the process. All else about it is real.
    public static func inMemory() throws -> Wallet {
        Wallet(
            try .create(
                in: WalletDirectory(folder: nil), passphrase: Passphrase(.random(count: 32)), recoveryFile: nil,
                options: WalletOptions(kdfCost: .low)))
    }

    /// Writes the wallet's items to a new file. No key is unwrapped, and only the recovery key can read it.
    ///
    /// It holds what the limits have counted, but no clients and no journal, so that an old backup cannot bring back a
    /// revoked token. A damaged item stops it, unless it is `skippingDamage`, to rescue the rest.
    @discardableResult
    public func backUp(to path: String, skippingDamage: Bool = false, progress: ProgressHandler? = nil) throws
        -> BackupSummary
    {
        try vault.backUp(
            to: path, skippingDamage: skippingDamage, progress: progress, carried: engine.limits.carriedSpending)
    }

    /// Writes a full backup into a folder, which this machine then keeps current. With nil it stops, and returns nil.
    ///
    /// Each new key is durable there before it is returned, and cannot be made while the folder is away. All else
    /// follows within a few seconds, if the wallet stays open that long, or else after its next change.
    @discardableResult
    public func keepBackup(in folder: String?, progress: ProgressHandler? = nil) throws -> BackupSummary? {
        try engine.perform(KeepBackupRequest(folder: folder, progress: progress), as: .operator)
    }
}
