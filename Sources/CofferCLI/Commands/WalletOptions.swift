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
    static let recoveryOut: Parameter = .option("--recovery-out", "FILE", "Write a recovery key to this new file")
    static let recoveryFile: Parameter = .option("--recovery-file", "FILE", "The wallet's recovery key")
}

extension Invocation {
    func walletOptions() throws -> WalletOptions {
        WalletOptions(
            enclave: try parsed(.enclave, by: EnclaveSpec.init),
            keychain: try parsed(.keychain, by: KeychainSpec.init),
            kdfCost: self[.kdfCost].flatMap(KDFCost.init) ?? .standard)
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

    func remarkOnRecoveryFile(_ path: String) {
        remark(
            "move \(path) offline: with a backup it opens every key, and it is the only way back from a lost passphrase"
        )
    }
}
