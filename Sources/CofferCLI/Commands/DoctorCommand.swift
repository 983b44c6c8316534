import Coffer
import CofferSystem

extension Command {
    private static let trial: Parameter = .flag("--trial", "Make, use and destroy throwaway keys in the enclave")

    static let doctor: Command = Command(
        "doctor", summary: "Check this build, this machine and the wallet's files",
        details: """
            Shows the back ends of this build, the devices found, and the state of secret memory, of the wallet's files,
            of its enclave and of its keychain, with what to do about each. It needs no passphrase and no wallet, and
            changes nothing. A problem exits 1; a warning does not.

            With --trial it also makes two throwaway keys in the enclave, checks their ECDH and ECDSA against OpenSSL,
            and destroys them. A token needs its PIN for that, as the passphrase.
            """,
        parameters: [
            .enclave.described(as: "Look at this enclave instead of the wallet's"),
            .keychain.described(as: "Look at this keychain instead of the wallet's"),
            trial,
        ],
        example: """
            coffer doctor
            coffer doctor --enclave tpm:device:/dev/tpmrm0 --trial
            """
    ) { call in
        var diagnostics = Diagnostics(
            folder: try call.walletFolder(), enclave: try call.parsed(.enclave, by: EnclaveSpec.init),
            keychain: try call.parsed(.keychain, by: KeychainSpec.init),
            passphraseFile: call[.passphraseFile] ?? environmentValue("COFFER_PASSPHRASE_FILE"))
        if call.has(trial) { try diagnostics.runTrial(pin: call.passphrase) }
        diagnostics.reword(Remedy.command)
        let rows = diagnostics.findings.flatMap { topic, finding in
            [[topic.rawValue, finding.level.rawValue, finding.message]]
                + (finding.hint.map { [["", "", "hint: \($0)"]] } ?? [])
        }
        call.output.print(Columns.text(rows), json: diagnostics.json)
        guard let first = diagnostics.problems.first else { return }
        try call.output.flush()
        throw CofferError(
            .failed, "found \(diagnostics.problems.count.counted("problem"))", hint: first.hint ?? first.message)
    }
}
