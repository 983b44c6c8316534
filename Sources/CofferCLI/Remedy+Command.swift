import CofferEncoding

extension Remedy {
    /// Words a remedy of the library as the command or flag that carries it out.
    @Sendable
    static func command(_ remedy: Remedy, _ subject: String) -> String {
        switch remedy {
        // The wallet and its machines.
        case .create: "run `coffer init`"
        case .createAgain: "run the same `coffer init` or `coffer restore` again"
        case .creation: "`coffer init` wrote"
        case .inAnotherFolder: "name another with --wallet"
        case .newFolder: "name another folder with --wallet"
        case .status: "`coffer status`"
        case .joinThenRecover: "run `coffer join` and then `coffer recover`"
        case .joinOrRecover: "run `coffer join` in a new folder, or `coffer recover`"
        case .recoverOrJoin: "run `coffer recover` or `coffer join`"
        case .join: "run `coffer join`"
        case .approve: "run `coffer enclave approve \(subject)`"
        case .approveIt: "run `coffer enclave approve`"
        case .retire: "run `coffer enclave retire \(subject)`"
        case .listEnclaveKeys: "run `coffer enclave list`"
        case .rotate: "run `coffer enclave rotate`"
        case .rotateAgain: "run the same `coffer enclave rotate` again"
        case .rotateToManagedTPM: "run `coffer enclave rotate --to tpm:device:/dev/tpmrm0`"
        case .changePassphrase: "run `coffer enclave rotate --ask-new-passphrase`"
        case .makeRecoveryKey: "run `coffer enclave rotate --recovery-out FILE`"
        case .replaceRecoveryKey: "replace it with `coffer enclave rotate --recovery-out FILE`"
        case .dropRecovery: "add --no-recovery"
        case .serviceAndRotation: "`coffer serve` and `coffer enclave rotate`"
        case .lowCost: "--kdf-cost low"
        case .asPassphrase: "with --passphrase-file"
        case .diagnose: "run `coffer doctor`"
        case .diagnosis: "`coffer doctor`"
        case .verify: "run `coffer verify`"
        case .repin: "see `coffer repin --help`"
        case .backUp: "run `coffer backup FILE`"
        case .keepBackup: "run `coffer backup --keep-in FOLDER`"
        case .inBackup: "with `coffer backup`"
        case .skipDamage: "add --skip-damaged"
        case .restore: "run `coffer restore`"
        case .skipAddresses: "--skip-addresses N"
        case .enclaveOption: "--enclave SPEC"
        case .keychainOption: "--keychain SPEC"
        case .sqliteKeychain: "`--keychain sqlite`"
        case .recover: "run `coffer recover`"

        // Devices.
        case .tryDevice: "run `coffer doctor --trial`"
        case .raiseDeviceTimeout: "raise --device-timeout"

        // Keys.
        case .keyList: "`coffer key list`"
        case .newHDKey: "make one with `coffer key new NAME --hd`"
        case .hdKey: "a key made with --hd"
        case .keyImport: "`coffer key import`"
        case .asBatch: "with --batch"
        case .givePassword: "give it with --password-file"
        case .rotateKey: "run `coffer key rotate`"
        case .disableKey: "run `coffer key disable \(subject)`"
        case .keyDeletion: "`coffer key delete \(subject)`"
        case .skipBackup: "add --no-backup"
        case .listNamedKeys: "run `coffer p256 list`"
        case .newNamedKey: "make another with `coffer p256 new NAME --for \(subject)`"
        case .givePIN: "give it with `coffer p256 attach`"
        case .attach: "run `coffer p256 attach \(subject)`"
        case .forceDeletion: "free the name with `coffer p256 delete \(subject) --confirm \(subject) --force`"
        case .sealing: "`coffer seal`"
        case .enableKey: "run `coffer key enable \(subject)`"
        case .listKeys: "run `coffer key list`"

        // Signing.
        case .nameKey: "give --key NAME"
        case .recordChild: "record it with `coffer eth address NAME --index N`"
        case .signBatch: "pass --batch"
        case .signText: "leave out --hex"
        case .allowUnprotected: "pass --allow-unprotected"
        case .allowBurn: "pass --allow-burn"
        case .raiseGasCap: "raise the cap with --max-fee"
        case .raiseFeeRateCap: "raise --max-fee-rate"
        case .raiseFeeCap: "raise --max-fee"
        case .allowSighash: "pass --allow-sighash '\(subject)'"
        case .trustWitnessUTXO: "pass --trust-witness-utxo"
        case .skipExtraction: "leave out --extract"
        case .asAccountKey: "as `coffer btc xpub` prints it"
        case .accountKey: "`coffer btc xpub`"
        case .singleAddress: "pass --single-address"
        case .registerDescriptor: "add it with `coffer btc register`"
        case .recordAddress: "record the address with `coffer btc address --index`"
        case .byIndex: "by its --index"

        // The service and fixtures.
        case .checkChain: "check --upstream and --chain-id"
        case .findRequest: "run `coffer request list`"
        case .resumeSends: "run `coffer request resume`"
        case .tlsCertificate: "--tls-cert"
        case .tlsKey: "--tls-key"
        case .clientAuthority: "--client-ca"
        case .recordFixture: "run `coffer fixtures record`"

        // Clients, the policy and the journal.
        case .rotateToken: "run `coffer client rotate \(subject)`"
        case .reindexJournal: "run `coffer journal reindex`"
        case .setList: "run `coffer address-list set \(subject) FILE`"
        case .showLists: "run `coffer address-list show`"
        case .policyHistory: "run `coffer policy history`"
        case .giveSubject: "give --subject, or send the header Coffer-Subject"
        case .verifyJournal: "run `coffer journal verify`"
        case .savedHead: "the line that `coffer journal head` printed"
        case .repinClock: "run `coffer repin --clock`"
        case .listClients: "run `coffer client list`"

        // Users and approvals.
        case .trustAuthority: "name its authority with --ca-file"
        case .listUsers: "run `coffer user list`"
        case .listRequests: "run `coffer request list --state waiting`"
        case .approveRequest: "have them run `coffer request approve \(subject) --ssh-key FILE`"
        }
    }
}

extension CofferError {
    /// The error as the command prints it.
    var inCommandWords: CofferError { worded(Remedy.command) }
}
