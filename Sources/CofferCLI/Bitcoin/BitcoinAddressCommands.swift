import Coffer
import CofferSystem

extension Command {
    private static let label: Parameter = .option("--descriptor", "LABEL", "A registered descriptor, in place of NAME")
    private static let count: Parameter = .option("--count", "N", "Show this many addresses (default 1)")
    private static let next: Parameter = .flag("--next", "Start after the highest index that was ever shown")
    private static let path: Parameter = Parameter.option("--path", "P", "The BIP-32 path").required
    private static let newLabel: Parameter = .argument(
        "LABEL", "A name for the descriptor: 1 to 64 of A-Z a-z 0-9 . _ -")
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
        parameters: [.keyName, path, BitcoinOption.network], example: "coffer btc xpub hot --path m/48h/0h/0h/2h"
    ) { call in
        let (name, steps) = (
            try call.value(.keyName), try call.parsed(path, by: DerivationPath.init(parsing:)) ?? .root
        )
        let wallet = try call.wallet()
        let expression = try wallet.engine.keyExpression(of: name, at: steps, network: call.bitcoinNetwork)
        call.output.warnIfDisabled(try wallet.key(name))
        call.output.print(expression, json: ["xpub": .string(expression), "path": .string(steps.description)])
    }

    static let btcRegister: Command = Command(
        "btc register", summary: "Vouch for a multisig or Taproot descriptor that holds a key",
        details: """
            Change that goes back to the descriptor is then known as change, so check every cosigner's key first. \
            Give one descriptor with /<0;1>/*, or its receive and change descriptors on two lines.
            """,
        parameters: [newLabel, .input("The descriptor"), BitcoinOption.key, BitcoinOption.network],
        example: "coffer btc register vault vault.txt --key hot"
    ) { call in
        let (label, name) = (try call.value(newLabel), try call.value(BitcoinOption.key))
        let saved = try SavedText.utf8(call.input().readAll(limit: BitcoinDescriptor.limit))
        let descriptor = try BitcoinDescriptor(parsing: String(decoding: saved, as: UTF8.self))
        let first = try descriptor.address(
            network: call.namedBitcoinNetwork ?? (descriptor.isForTestNetwork ? .testnet : .mainnet))
        let key = try call.wallet().register(descriptor, as: label, for: name)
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
