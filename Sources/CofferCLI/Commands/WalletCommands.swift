import Coffer
import CofferService

extension Command {
    private static let noRecovery: Parameter = .flag(
        "--no-recovery", "Make no recovery key: a lost passphrase or enclave then loses every key")
    private static let backupToVerify: Parameter = .option(
        "--backup", "PATH",
        "Rehearse a restore of this file or kept folder instead; it needs no wallet and writes nothing")

    static let initialize: Command = Command(
        "init", summary: "Make a wallet",
        details: """
            Makes an enclave key that will wrap every key of the wallet, and a recovery key that wraps them too. The
            recovery file is the only way back from a lost passphrase or a dead machine, and the only secret that Coffer
            writes in the clear: keep it offline. With --recovery-shares no file holds the whole key: each share is a
            page to print.
            """,
        parameters: [.recoveryOut, .recoveryShares, noRecovery, .enclave, .keychain, .kdfCost],
        exclusive: [[.recoveryOut, noRecovery]],
        example: """
            coffer init --recovery-out /media/stick/recovery.pem
            coffer init --recovery-out /dev/shm/shares --recovery-shares 3-of-5
            """
    ) { call in
        let (recoveryFile, shares) = try (call.newFile(.recoveryOut), call.shareScheme())
        guard recoveryFile != nil || call.has(noRecovery) else {
            throw call.command.misuse(
                "`coffer init` needs --recovery-out FILE",
                hint: "name a new file for the recovery key, or give --no-recovery to do without backups")
        }
        let (folder, options) = (try call.walletFolder(), try call.walletOptions())
        let wallet = try Wallet(
            .create(
                in: WalletDirectory(folder: folder), passphrase: call.newPassphrase, recoveryFile: recoveryFile,
                shares: shares, options: options))
        try call.output.print("Made the wallet \(wallet.id) in \(folder.printable)", json: wallet.vault.status().json)
        call.output.warn(of: wallet.vault)
        call.output.warnIfLow(options.kdfCost)
        if let recoveryFile {
            call.output.remarkOnRecoveryFile(recoveryFile, shares: shares)
        } else {
            call.output.warn(
                "with no recovery key there can be no backup, and a lost passphrase or enclave loses every key")
        }
    }

    static let status: Command = Command(
        "status", summary: "Show the wallet at a glance", parameters: Parameter.remote, example: "coffer status"
    ) { call in
        let status = try call.answer(to: Report.status) { try $0.get("/v1/status") }
        let unsaved = Int(status.cell("keysSinceBackup")) ?? 0
        let backup =
            status["recovery"] != true
            ? "impossible: there is no recovery key"
            : unsaved == 0 ? "no key lacks one" : "\(unsaved.counted("key")) in no backup yet"
        var rows = [
            ["Wallet", status.cell("walletId")], ["Folder", status.cell("folder")],
            ["Enclave", status.cell("enclave")],
            ["Keychain", status.cell("keychain")], ["Keys", status.cell("keys")], ["Backup", backup],
        ]
        if status["quorum"] != 0 { rows.append(["Quorum", "\(status.cell("quorum")) admins"]) }
        if let freeze = status["frozen"], freeze != .null {
            let reason = freeze["reason"]?.string.map { ": \($0)" } ?? ""
            rows.append([
                "Frozen", "since \(freeze.cell("since")), by \(freeze["by"]?.string ?? "the operator")\(reason)",
            ])
        }
        if let folder = status["keptBackup"]?["folder"]?.string { rows.append(["Kept in", folder]) }
        call.output.print(Columns.text(rows), json: status)
        if let problem = status["keptBackup"]?["problem"]?.string {
            call.output.warn("the backup is not kept: \(problem)")
        }
        call.output.warnIfLow(KDFCost(rawValue: status.cell("kdfCost")) ?? .standard)
        if status["rotating"] == true {
            call.output.warn(
                "a rotation is under way, or was stopped: if so, run the same `coffer enclave rotate` again")
        }
    }

    static let verify: Command = Command(
        "verify", summary: "Check the wallet, or a backup",
        details: "Checks every item and the journal, and opens every key. Exit 7 comes with a list of what is wrong.",
        parameters: [
            backupToVerify, .recoveryFile.described(as: "The recovery key that opens the backup, or each share of it"),
        ],
        example: """
            coffer verify
            coffer verify --backup backup.json --recovery-file recovery.pem
            """
    ) { call in
        let progress = call.output.progress("Verifying")
        if call.has(backupToVerify) || call.has(.recoveryFile) {
            let backup = try Vault.verifyBackup(
                call.value(backupToVerify), recoveryKey: call.recoveryKey(), progress: progress)
            call.output.warnOfLostNamedKeys(in: backup)
            return call.output.print(
                "The backup of the wallet \(backup.walletID) is sound: \(backup.keyCount.counted("key")) opened",
                json: backup.json)
        }
        let wallet = try call.wallet()
        var report = try wallet.vault.verify(progress: progress)
        try report.check { _ in
            try wallet.engine.limits.verifyWindows(under: wallet.vault.records.snapshot().manifest.policy)
        }
        call.output.print(report.text, json: report.json)
        guard let first = report.problems.first else { return }
        try call.output.flush()
        let others = report.problems.count - 1
        throw others == 0 ? first : CofferError(.damaged, "\(first.message) (and \(others) more)", advice: first.advice)
    }
}

extension VerificationReport {
    fileprivate var text: String {
        let counts = """
            \(keyCount.counted("key")) opened, \(itemCount.counted("item")) and \
            \(journalEntryCount.counted("journal entry", "journal entries")) checked
            """
        let verdict = "The wallet is \(problems.isEmpty ? "sound" : "damaged"): \(counts)"
        return ([verdict] + problems.map { "  " + $0.message.printable }).joined(separator: "\n")
    }

    fileprivate var json: JSON {
        [
            "sound": .bool(problems.isEmpty), "keys": .integer(keyCount), "items": .integer(itemCount),
            "journalEntries": .integer(journalEntryCount), "problems": .strings(problems.map(\.message)),
        ]
    }
}
