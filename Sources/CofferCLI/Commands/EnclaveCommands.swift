import Coffer

extension Command {
    private static let newPassphraseFile: Parameter = .option(
        "--new-passphrase-file", "FILE", "A file that holds the new key's passphrase (default: the same passphrase)")
    private static let askNewPassphrase: Parameter = .flag(
        "--ask-new-passphrase", "Ask for the new key's passphrase at the terminal")
    private static let walletID: Parameter = .option("--wallet-id", "ID", "The id that `coffer status` shows there")
    private static let enclaveKeyID: Parameter = .argument("ID", "The enclave key's id")

    static let enclaveList: Command = Command(
        "enclave list", summary: "List the enclave keys that wrap the wallet's keys", example: "coffer enclave list"
    ) { call in
        try call.output.list(["ID", "KIND", "STATE", "MACHINE"]) { listing in
            for (key, host, isOwn) in try call.wallet().vault.machines.enclaveKeyHolders() {
                var json = key.json
                (json["host"], json["thisMachine"]) = (host.map(JSON.string) ?? JSON.null, .bool(isOwn))
                let machine = (host ?? "-") + (isOwn ? " (this one)" : "")
                try listing.add([key.id, key.kind, key.isActive ? "active" : "adding", machine], json: json)
            }
        }
    }

    static let enclaveRotate: Command = Command(
        "enclave rotate", summary: "Replace the enclave key, passphrase or recovery key",
        details: """
            Rewraps every key for a new enclave key, opens each new envelope, and only then retires the old key. No
            address changes, and signing goes on meanwhile. If it is stopped, run the same command again.
            """,
        parameters: [
            .newEnclave, newPassphraseFile, askNewPassphrase,
            .recoveryOut.described(
                as: "Replace the recovery key too, and write it to this new file or folder of shares"),
            .recoveryShares,
        ],
        exclusive: [[newPassphraseFile, askNewPassphrase]],
        example: """
            coffer enclave rotate --ask-new-passphrase
            coffer enclave rotate --to tpm:device:/dev/tpmrm0
            """
    ) { call in
        let (recoveryFile, shares) = try (call.newFile(.recoveryOut), call.shareScheme())
        let enclave = try call.parsed(.newEnclave, by: EnclaveSpec.init)
        let report = try Vault.rotateEnclaveKey(
            folder: call.walletFolder(), passphrase: call.passphrase,
            to: enclave,
            newPassphrase: call.has(askNewPassphrase) ? .typedTwice : call.passphrase(inFile: newPassphraseFile),
            recoveryFile: recoveryFile, shares: shares, progress: call.output.progress("Rewrapping")
        ) { vault in
            // A new passphrase gives nobody more. A recovery key does, and so may an enclave that keys can be copied from.
            guard recoveryFile != nil || enclave != nil else { return }
            let action: JournalAction = recoveryFile == nil ? .enclaveRotate : .recoveryReplace
            let terms = JSON.members([
                "newEnclave": enclave.map { .string($0.description) },
                "recoveryShares": shares.map { .string($0.description) },
            ])
            try Engine(vault).authorizeChange(action.granting(terms), as: .operator)
        }
        call.openWallet = Wallet(report.vault)
        call.output.print(report, json: report.enclaveKey.json)
        if call.has(askNewPassphrase) || call.has(newPassphraseFile) {
            call.output.remark("only the new passphrase opens the wallet now: update every passphrase file")
        }
        if let recoveryFile {
            call.output.remarkOnRecoveryFile(recoveryFile, shares: shares)
            call.output.remark("earlier backups open only with the old recovery file: make a new backup now")
        }
    }

    static let join: Command = Command(
        "join", summary: "Ask to share a wallet that another machine has",
        details: """
            Makes an enclave key on this machine and prints its id. The wallet opens here once `coffer enclave approve`
            has been run with that id on a machine that has it.
            """,
        parameters: [
            .keychain.required.described(as: "The keychain that the machines share"), walletID.required, .enclave,
            .kdfCost,
        ],
        example: "coffer join --keychain postgresql://db/coffer --wallet-id 5f0c3a9e71d24b86a0e4c7d913b2f658"
    ) { call in
        let options = try call.walletOptions()
        let id = try Vault.join(
            folder: call.walletFolder(), walletID: call.value(walletID), passphrase: call.newPassphrase,
            options: options)
        call.output.print(id, json: ["id": .string(id)])
        call.output.warnIfLow(options.kdfCost)
        call.output.remark(
            options.keychain.isForOneFolder
                ? "this keychain serves one folder: run `coffer recover` to make it this one"
                : "on a machine that has the wallet, run `coffer enclave approve \(id)`")
    }

    private static let dryRun: Parameter = .flag("--dry-run", "Only show what would be trusted")

    static let enclaveApprove: Command = Command(
        "enclave approve", summary: "Let in a machine that has asked to join",
        details: """
            Wraps every key for that machine, which cannot be taken back. Take the id from that machine's own screen: it
            is the only proof of who is asking.
            """,
        parameters: [enclaveKeyID, dryRun], example: "coffer enclave approve 9d41b7e02c6f48a3b5e8d0c17a2f6394"
    ) { call in
        let wallet = try call.wallet()
        let request = try wallet.vault.machines.joinRequest(call.value(enclaveKeyID))
        let (key, keyCount) = (request.enclaveKey, try wallet.vault.status().keyCount)
        var json = key.json
        (json["host"], json["keys"], json["state"]) = (.string(request.host), .integer(keyCount), nil)
        let trust = Columns.text([
            ["enclave key", key.id], ["public key", key.publicKey.x963.hex],
            ["says it is", "\(key.kind), on \(request.host)"],
            ["is given", "\(keyCount.counted("key")), all later ones, and the wallet's authentication key"],
        ])
        if call.has(dryRun) { return call.output.print(trust, json: json) }
        if !call.output.isJSON { for line in trust.split(separator: "\n") { call.output.log(String(line)) } }
        try wallet.engine.authorizeChange(
            JournalAction.enclaveApprove.granting([
                "enclaveKey": .string(key.id), "saysItIs": .string("\(key.kind), on \(request.host)"),
            ]), as: .operator)
        try wallet.vault.machines.approve(request, progress: call.output.progress("Rewrapping"))
        call.output.print(
            "Approved the \(key.kind) enclave key \(key.id), of a machine that calls itself \(request.host.quoted)",
            json: json)
    }

    private static let withoutRecovery: Parameter = .flag(
        "--no-recovery", "Retire even the only recovery key: a lost passphrase or enclave then loses every key")

    static let enclaveRetire: Command = Command(
        "enclave retire", summary: "Remove another machine's key, or the recovery key",
        details: """
            That machine stops from its next request, even in the middle of a rotation. If it has rotated since it had
            this id, the command exits 4 and names its present key.
            """,
        parameters: [enclaveKeyID, withoutRecovery], example: "coffer enclave retire 9d41b7e02c6f48a3b5e8d0c17a2f6394"
    ) { call in
        let (id, wallet) = (try call.value(enclaveKeyID), try call.wallet())
        let ids = try wallet.vault.machines.retireEnclaveKey(
            id, withoutRecovery: call.has(withoutRecovery), progress: call.output.progress("Removing envelopes"))
        call.output.print(
            ids.isEmpty
                ? "The enclave key \(id) is already retired; nothing changed"
                : "Retired the enclave \(ids.count == 1 ? "key" : "keys") \(ids.listed())",
            json: ["id": .string(id), "state": "retired", "retired": .strings(ids)])
        call.output.remark(
            "this takes back nothing that its holder has read: after a leak, move the funds to a new wallet")
        if try !wallet.vault.status().hasRecoveryKey {
            call.output.warn(
                "the wallet has no recovery key: make one with `coffer enclave rotate --recovery-out FILE`")
        }
    }
}

extension Output {
    func print(_ report: RotationReport, json: JSON) {
        let key = report.enclaveKey
        print("This machine now has the \(key.kind) enclave key \(key.id)", json: json)
        for advice in report.advice { warn(advice.text(Remedy.command)) }
    }
}
