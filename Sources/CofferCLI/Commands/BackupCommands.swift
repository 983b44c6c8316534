import Coffer

extension Command {
    private static let newBackup: Parameter = .argument("FILE", "A new file").optional
    private static let keepIn: Parameter = .option(
        "--keep-in", "DIR", "Keep a backup current in this folder from now on; `none` stops that")
    private static let skipDamaged: Parameter = .flag("--skip-damaged", "Leave out what fails its check, and list it")
    private static let oldBackup: Parameter = .input("The backup, or the folder in which one is kept")

    static let backup: Command = Command(
        "backup", summary: "Write a backup that only the recovery key opens",
        details: """
            Holds the keys, still wrapped, with their address ranges, the descriptors, the policy, its lists and what its
            limits have counted, all encrypted to the recovery key. It holds no clients and no journal, and users only for
            a restore to list. Keep it apart from the recovery file.

            With --keep-in, each new key is durable in that folder before its address is shown, and all else follows
            soon after. While the folder is away no key can be made, and signing goes on.
            """,
        parameters: [newBackup, keepIn, skipDamaged], exclusive: [[keepIn, skipDamaged]],
        example: """
            coffer backup backup.json
            coffer backup --keep-in /mnt/backups/coffer
            """
    ) { call in
        guard call.has(newBackup) != call.has(keepIn) else {
            throw call.command.misuse("`coffer backup` needs either FILE or --keep-in DIR")
        }
        let path = try call.newFile(newBackup) ?? call.newFile(keepIn) ?? ""
        let (wallet, progress) = (try call.wallet(), call.output.progress("Backing up"))
        let made =
            try call.has(keepIn)
            ? wallet.keepBackup(in: path == "none" ? nil : path, progress: progress)
            : wallet.backUp(to: path, skippingDamage: call.has(skipDamaged), progress: progress)
        guard let backup = made else {
            return call.output.print("This machine keeps no backup current now", json: ["folder": .null])
        }
        var (text, json) = ("Backed up \(backup.keyCount.counted("key")) to \(path.printable)", backup.json)
        if call.has(keepIn) { (text, json["folder"]) = (text + ", where it is kept current", .string(path)) }
        call.output.print(text, json: json)
        for damage in backup.skipped { call.output.warn("left out: \(damage.message)") }
        if let failure = backup.recordingFailure?.inCommandWords {
            call.output.warn("the backup is whole, but the wallet could not record it: \(failure)")
        }
        call.output.warnOfLostNamedKeys(in: backup)
        call.output.remark("rehearse a restore with `coffer verify --backup FILE --recovery-file FILE`")
    }

    private static let skipAddresses: Parameter = .option(
        "--skip-addresses", "N", "At most N addresses of any branch were given out since the backup: pass over them")

    static let restore: Command = Command(
        "restore", summary: "Make a new wallet from a backup",
        details: """
            The new wallet has the same id, keys and recovery key, and a new enclave key under the passphrase that is
            given now. If any of the backup fails its check, nothing is restored. Name --enclave and --keychain unless
            the wallet had the default kinds.
            """,
        parameters: [oldBackup, .recoveryFile.required, .enclave, .keychain, .kdfCost, skipAddresses],
        example: "coffer restore backup.json --recovery-file recovery.pem"
    ) { call in
        let (folder, options) = (try call.walletFolder(), try call.walletOptions())
        let skipped = try call.integer(skipAddresses, in: 0...Int(Int32.max))
        let report = try Vault.restore(
            call[oldBackup] ?? "-", recoveryKey: call.recoveryKey(), folder: folder,
            passphrase: call.newPassphrase, options: options, skippingAddresses: skipped,
            progress: call.output.progress("Restoring"))
        let status = try report.vault.status()
        var json = status.json
        json["lostP256Keys"] = .strings(report.backup.lostNamedKeys)
        json["formerUsers"] = .array(report.formerUsers.map(\.json))
        json["formerQuorum"] = .integer(report.formerQuorum)
        call.output.print(
            "Restored the wallet \(status.walletID) in \(folder.printable), with \(status.keyCount.counted("key"))",
            json: json)
        call.output.warnOfLostNamedKeys(in: report.backup)
        call.output.warn(of: report.vault)
        call.output.warnIfLow(options.kdfCost)
        if skipped == nil {
            call.output.remark(
                "without --skip-addresses, a branch gives no next address until you ask for its highest used one by --index"
            )
        }
        call.output.remark(
            "a backup holds no clients and no journal: add the clients again; limits count only the spending that the backup holds"
        )
        call.output.warnOfFormerUsers(in: report)
        call.output.remark(sendsAreHeld)
        call.output.remark("put the recovery file back offline")
    }

    private static let sendsAreHeld: String =
        "sends under idempotency keys are held: settle the payments that were open, then run `coffer request resume`"

    private static let generation: Parameter = .option(
        "--generation", "N", "The manifest's generation now, as the error gave it")

    private static let journal: Parameter = .flag("--journal", "Accept a journal that ends earlier than it did")
    private static let clock: Parameter = .flag("--clock", "Record that the system's clock shows the true time now")

    static let repin: Command = Command(
        "repin", summary: "Accept a keychain or journal that you rolled back, or set the clock right",
        details: """
            Each machine refuses a keychain that is older than one it has seen, and a journal that ends before the last
            entry it saw. After you restore the database, run this on a machine that refuses it. Whatever was withdrawn
            since that time is in force again, and limits forget what was spent. If you did not roll it back yourself,
            someone else did: do not run this.

            --clock is for when `coffer doctor` says that the journal's clock is wrong. It reopens no limit.
            """,
        parameters: [generation, journal, clock], exclusive: [[generation, journal, clock]],
        example: """
            coffer repin --generation 41
            coffer repin --journal
            """
    ) { call in
        if call.has(journal) {
            let journal = try call.wallet().vault.journal
            try journal.acceptRollback(by: .operator)
            let head = try journal.head()
            call.output.print("Accepted the journal as it is", json: ["head": .string(head.description)])
            call.output.remark(sendsAreHeld)
            return call.output.warn("limits have forgotten what the lost entries spent")
        }
        if call.has(clock) {
            try call.wallet().vault.journal.setClockRight(by: .operator)
            return call.output.print("The journal now shows the system's time", json: ["clock": "set"])
        }
        guard let generation = try call.integer(generation, in: 1...Int.max) else {
            throw call.command.misuse("`coffer repin` needs --generation N, --journal or --clock")
        }
        let status = try Vault.acceptRollback(
            folder: call.walletFolder(), passphrase: call.passphrase, generation: generation
        ).status()
        call.output.print("Accepted the keychain as it is, with \(status.keyCount.counted("key"))", json: status.json)
        call.output.warn(
            "revoke clients, disable keys, retire machines and set the policy again, as far as you had since")
    }

    static let recover: Command = Command(
        "recover", summary: "Regain a wallet whose passphrase or enclave is lost",
        details: """
            Rewraps every key, in place, for a new enclave key. The passphrase that is given now becomes the wallet's.
            It brings back no named P-256 key, and lists those that cannot be used. If the journal was lost with the
            wallet's folder, a new one begins.
            """,
        parameters: [.recoveryFile.required, .newEnclave], example: "coffer recover --recovery-file recovery.pem"
    ) { call in
        let report = try Vault.recover(
            folder: call.walletFolder(), recoveryKey: call.recoveryKey(), passphrase: call.newPassphrase,
            to: call.parsed(.newEnclave, by: EnclaveSpec.init), progress: call.output.progress("Rewrapping"))
        call.openWallet = Wallet(report.vault)
        var json = report.enclaveKey.json
        json["lostP256Keys"] = .strings(report.lostNamedKeys)
        json["unreachableP256Keys"] = .strings(report.unreachableNamedKeys)
        call.output.print(report, json: json)
        if try report.vault.journal.holdsSends() { call.output.remark(sendsAreHeld) }
        call.output.remark("put the recovery file back offline")
    }
}

extension Output {
    func remarkOnBackup(of key: String, in wallet: Wallet) throws {
        guard try wallet.vault.records.directory.machine().backupFolder == nil else { return }
        remark("no backup holds \(key): run `coffer backup FILE` before funds arrive")
    }

    fileprivate func warnOfFormerUsers(in report: RestoreReport) {
        guard !report.formerUsers.isEmpty else { return }
        warn(
            "a restore brings back no user, since any may have been removed after the backup; add those who still belong:"
        )
        for user in report.formerUsers {
            log("  \(user.name), \(user.role.rawValue)")
            for case .ssh(let key) in user.keys { log("    \(key)") }
        }
        guard report.formerQuorum > 0 else { return }
        warn("the operator needs nobody's approval until you run `coffer quorum set \(report.formerQuorum)` again")
    }

    func warnOfLostNamedKeys(in backup: BackupSummary) {
        guard !backup.lostNamedKeys.isEmpty else { return }
        warn("P-256 keys in hardware cannot move, so these are lost in a restore: \(backup.lostNamedKeys.listed())")
    }
}
