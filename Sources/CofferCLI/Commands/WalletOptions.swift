import Coffer
import CofferSystem

// What the commands that make a wallet, or an enclave key for one, have in common.
extension Parameter {
    private static let enclaves: String = "software, tpm:TCTI, a pkcs11: URI, or apple"

    static let enclave: Parameter = .option("--enclave", "SPEC", "The enclave: \(enclaves) (default: software)")
    static let newEnclave: Parameter = .option("--to", "SPEC", "The new key's enclave: \(enclaves) (default: the same)")
    static let keychain: Parameter = .option(
        "--keychain", "SPEC", "The keychain: sqlite, a postgresql:// URI, secret-service, or apple (default: sqlite)")
    static let kdfCost: Parameter = .option(
        "--kdf-cost", "COST", "What a guess at the passphrase costs; low is for tests",
        choices: KDFCost.allCases.map(\.rawValue))
    static let recoveryOut: Parameter = .option(
        "--recovery-out", "PATH", "Write a recovery key to this new file, or its shares into this folder")
    static let recoveryShares: Parameter = .option(
        "--recovery-shares", "M-of-N", "Split the recovery key into N shares, of which M bring it back")
    static let recoveryFile: Parameter = .option(
        "--recovery-file", "FILE", "The wallet's recovery key, or one of its shares: give it once for each"
    ).repeating
}

extension Invocation {
    func walletOptions() throws -> WalletOptions {
        WalletOptions(
            enclave: try parsed(.enclave, by: EnclaveSpec.init),
            keychain: try parsed(.keychain, by: KeychainSpec.init),
            kdfCost: self[.kdfCost].flatMap(KDFCost.init) ?? .standard)
    }

    /// The key in the files that --recovery-file names: a whole one, or enough shares.
    func recoveryKey() throws -> RecoveryKey {
        _ = try value(.recoveryFile)
        return try RecoveryKey(files: all(.recoveryFile))
    }

    func shareScheme() throws -> ShareScheme? {
        guard has(.recoveryOut) || !has(.recoveryShares) else {
            throw command.misuse("--recovery-shares needs --recovery-out", hint: "name a folder for the shares")
        }
        return try parsed(.recoveryShares, by: ShareScheme.init(parsing:))
    }

    /// A path for a file that Coffer makes, which must never be standard output.
    func newFile(_ parameter: Parameter) throws -> String? {
        guard self[parameter] != "-" else {
            throw command.misuse("\(parameter.name) cannot be standard output", hint: "name a file")
        }
        return self[parameter]
    }
}

extension Output {
    func warnIfLow(_ cost: KDFCost) {
        if cost == .low { warn("--kdf-cost low makes the passphrase cheap to guess: use this wallet only for tests") }
    }

    /// For a command that shows where to pay a key.
    func warnIfDisabled(_ key: Key) {
        guard key.state == .disabled else { return }
        warn("the key \(key.reference) is disabled: what is paid to it cannot be spent until it is enabled")
    }

    /// Warns of settings that make the keychain's commits unsafe.
    func warn(of vault: Vault) {
        for finding in vault.warnings.map({ $0.worded(Remedy.command) }) {
            warn(finding.message + (finding.hint.map { ": \($0)" } ?? ""))
        }
    }

    func remarkOnRecoveryFile(_ path: String, shares: ShareScheme?) {
        if let shares {
            return remark(
                """
                print the \(shares.count) shares in \(path), give each to another keeper, and erase the files: \
                with a backup, any \(shares.threshold) open every key
                """)
        }
        remark(
            "move \(path) offline: with a backup it opens every key, and it is the only way back from a lost passphrase"
        )
    }
}
