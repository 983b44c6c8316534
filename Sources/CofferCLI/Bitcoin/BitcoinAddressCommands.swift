import Coffer
import CofferSystem

extension Command {
    private static let label: Parameter = .option("--descriptor", "LABEL", "A registered descriptor, in place of NAME")
    private static let count: Parameter = .option("--count", "N", "Show this many addresses (default 1)")
    private static let next: Parameter = .flag("--next", "Start after the highest index that was ever shown")
    private static let path: Parameter = Parameter.option("--path", "P", "The BIP-32 path").required
    private static let newLabel: Parameter = .argument(
        "LABEL", "A name for the descriptor: 1 to 64 of A-Z a-z 0-9 . _ -")
    private static let xpubFormat: Parameter = .option(
        "--format", "F", "slip132 gives a bare zpub, Zpub or one of their kin, by the path's purpose",
        choices: ["descriptor", "slip132"])
    private static let target: Parameter = Parameter.option(
        "--for", "WALLET", "The wallet that is to open it", choices: WatchOnlyExport.Format.allCases.map(\.rawValue)
    ).required
    private static let singleAddress: Parameter = .flag(
        "--single-address", "Take xpubs with no steps after them as one address, as Bitcoin Core does")
    private static let source: [Parameter] = [.keyName.optional, label, BitcoinOption.type, BitcoinOption.account]
    private static let sourceChoices: [[Parameter]] = [.keyName, BitcoinOption.type, BitcoinOption.account].map {
        [label, $0]
    }

    private static func branch(_ call: Invocation) throws -> BitcoinBranch {
        try call[label].map { .descriptor($0, change: call.has(BitcoinOption.change)) }
            ?? call.bitcoinBranch(ofKey: call.value(.keyName))
    }

    static let btcAddress: Command = Command(
        "btc address", summary: "Show the addresses of a key or a registered descriptor",
        details: """
            An hd key's addresses lie on the paths of BIP-84 (p2wpkh), 86 (p2tr), 49 (p2sh-p2wpkh) and 44 (p2pkh). \
            A single key has one address of each type; for an uncompressed WIF the default is its own p2pkh address.
            """,
        parameters: source + [BitcoinOption.change, BitcoinOption.index, next, count, BitcoinOption.network],
        exclusive: sourceChoices + [[BitcoinOption.index, next]],
        example: """
            coffer btc address hot --type p2tr --index 10 --count 5
            coffer btc address --descriptor vault --next
            """
    ) { call in
        let (branch, network) = (try branch(call), call.bitcoinNetwork)
        let count = try call.integer(count, in: 1...Int(DerivationPath.hardened)) ?? 1
        let start: AddressStart =
            try call.has(next) ? .next : call.has(BitcoinOption.index) ? .namedIndex(call.bitcoinIndex()) : .index(0)
        let engine = try call.wallet().engine
        call.output.warnIfDisabled(try engine.descriptor(of: branch, network: network).key)
        try call.output.list { listing in
            try engine.forEach(
                of: BitcoinAddressRequest(on: branch, from: start, count: count, network: network), as: .operator
            ) {
                try listing.add(
                    line: $0.address.description,
                    json: [
                        "address": .string($0.address.description), "index": .integer($0.index),
                        "path": .string($0.path.description),
                    ])
            }
        }
    }

    static let btcDescriptor: Command = Command(
        "btc descriptor", summary: "Show the output descriptors for a watch-only wallet",
        details:
            "An hd key has two lines: receive, then change. They reveal every address of the account, and no secret.",
        parameters: source + [BitcoinOption.network], exclusive: sourceChoices,
        example: "coffer btc descriptor hot --type p2tr"
    ) { call in
        let branch = try branch(call)
        let (descriptor, key) = try call.wallet().engine.descriptor(of: branch, network: call.bitcoinNetwork)
        call.output.warnIfDisabled(key)
        call.output.print(descriptor.branches.joined(separator: "\n"), json: descriptor.json)
    }

    static let btcXpub: Command = Command(
        "btc xpub", summary: "Show an hd key's xpub with its origin, for cosigners",
        parameters: [.keyName, path, xpubFormat, BitcoinOption.network],
        example: """
            coffer btc xpub hot --path m/48h/0h/0h/2h
            coffer btc xpub hot --path m/84h/0h/0h --format slip132
            """
    ) { call in
        let (name, steps) = (
            try call.value(.keyName), try call.parsed(path, by: DerivationPath.init(parsing:)) ?? .root
        )
        let wallet = try call.wallet()
        let expression =
            try call[xpubFormat] == "slip132"
            ? wallet.engine.slip132Key(of: name, at: steps, network: call.bitcoinNetwork)
            : wallet.engine.keyExpression(of: name, at: steps, network: call.bitcoinNetwork)
        call.output.warnIfDisabled(try wallet.key(name))
        call.output.print(expression, json: ["xpub": .string(expression), "path": .string(steps.description)])
    }

    static let btcExport: Command = Command(
        "btc export", summary: "Print a file that another wallet opens as watch-only",
        details: """
            For Electrum it is a wallet file, for Sparrow an output descriptor, for Core the argument of \
            importdescriptors, and for bsms a record of BIP-129. It reveals every address, and no secret.
            """,
        parameters: source + [target, BitcoinOption.network], exclusive: sourceChoices,
        example: """
            coffer btc export hot --for electrum > hot.json
            coffer btc export --descriptor vault --for bsms > vault.bsms
            """
    ) { call in
        let (branch, name) = (try branch(call), try call.value(target))
        guard let format = WatchOnlyExport.Format(rawValue: name) else { throw call.command.misuse("--for is unknown") }
        let (export, key) = try call.wallet().engine.watchOnlyExport(of: branch, network: call.namedBitcoinNetwork)
        let text = try export.text(for: format)
        call.output.print(text, json: ["for": .string(name), "text": .string(text)])
        call.output.warnIfDisabled(key)
        if let used = export.used.max(), used > WatchOnlyExport.usualGap {
            call.output.remark("addresses up to index \(used - 1) are on record: check that the wallet looks that far")
        }
    }

    static let btcRegister: Command = Command(
        "btc register", summary: "Vouch for a multisig or Taproot descriptor that holds a key",
        details: """
            Change that goes back to the descriptor is then known as change, so check every cosigner's key first. \
            Give the descriptor, or the file of the wallet that set it up: BSMS, Coldcard's text, Sparrow's output \
            descriptor, or the JSON of Specter, Caravan, Electrum or Core's listdescriptors.
            """,
        parameters: [
            newLabel, .input("The descriptor or wallet file"), BitcoinOption.key, singleAddress, BitcoinOption.network,
        ],
        example: "coffer btc register vault vault.txt --key hot"
    ) { call in
        let (label, name) = (try call.value(newLabel), try call.value(BitcoinOption.key))
        let file = try call.guardedInput(limit: BitcoinDescriptor.limit).withBytes { try WalletFile($0) }
        let network = call.namedBitcoinNetwork ?? (file.descriptor.isForTestNetwork ? .testnet : .mainnet)
        let first = try file.descriptor.address(network: network)
        guard !call.has(singleAddress) || !file.descriptor.isRanged else {
            throw CofferError(
                .badInput, "the file describes a wallet of many addresses", hint: "leave out --single-address")
        }
        let wallet = try call.wallet()
        let key = try wallet.register(
            file.descriptor, as: label, for: name, allowsSingleAddress: call.has(singleAddress) || file.isAddressChecked
        )
        // What is stored may have gained our key's origin.
        let descriptor = try wallet.bitcoinDescriptor(of: .descriptor(label), network: network)
        if let format = file.format { call.output.remark("read as \(format)") }
        var json = descriptor.json
        (json["label"], json["key"]) = (.string(label), .string(key.reference))
        call.output.print(descriptor.description, json: json)
        call.output.remark(
            "registered \(label) for \(key.reference); each cosigner should see \(first) as its first address")
        if descriptor.isRanged, descriptor.branchCount == 1 {
            call.output.warn("the descriptor has no change branch, so change to another branch will count as a payment")
        }
    }
}

extension BitcoinDescriptor {
    fileprivate var json: JSON {
        .members([
            "descriptor": .string(description), "receive": branches.first.map(JSON.string),
            "change": branches.dropFirst().first.map(JSON.string),
        ])
    }
}
