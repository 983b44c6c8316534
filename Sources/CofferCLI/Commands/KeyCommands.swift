import Coffer
import CofferService

extension Parameter {
    /// A key that exists.
    static let keyName: Parameter = .argument("NAME", "The key: NAME for its newest version, or NAME@VERSION")
    static let newKeyName: Parameter = .argument("NAME", "The new key's name: 1 to 64 of A-Z a-z 0-9 . _ -")
    static let exportable: Parameter = .flag("--exportable", "Allow `coffer key export`; this cannot be changed later")
}

extension Command {
    private static let isHD: Parameter = .flag("--hd", "Make a BIP-32 root, with any number of addresses")
    private static let keyCount: Parameter = .option("--count", "N", "Make the keys NAME-1 to NAME-N")

    static let keyNew: Command = Command(
        "key new", summary: "Make a key",
        details:
            "The key is never shown, and no seed phrase stands for it: a backup and the recovery file are its copy.",
        parameters: [.newKeyName, isHD, .exportable, keyCount],
        example: """
            coffer key new hot
            coffer key new deposit --count 100
            """
    ) { call in
        let name = try checkedName(call.value(.newKeyName), of: "key")
        let (kind, isExportable) = (call.has(isHD) ? Key.Kind.hd : .single, call.has(.exportable))
        let count = try call.integer(keyCount, in: 1...1_000_000)
        let wallet = try call.wallet()
        if let count {
            let progress = call.output.progress("Making keys")
            try call.output.list(Key.headings) { listing in
                try wallet.vault.keys(for: .operator).makeKeys(
                    named: name, count: count, kind: kind, isExportable: isExportable
                ) { key in
                    try listing.add(key.cells, json: key.json)
                    progress(listing.count, count)
                }
            }
        } else {
            call.output.print(try wallet.makeKey(named: name, kind: kind, isExportable: isExportable))
        }
        try call.output.remarkOnBackup(of: "a new key", in: wallet)
    }

    static let keyList: Command = Command(
        "key list", summary: "List the newest version of each key", parameters: Parameter.remote,
        example: "coffer key list"
    ) { call in
        let count = try call.output.list(Key.headings) { listing in
            guard let keys = try call.service()?.get("/v1/key-states").array else {
                return try call.wallet().engine.forEach(of: KeyListRequest.newestVersions, as: .operator) {
                    try listing.add($0.cells, json: $0.json)
                }
            }
            for key in keys {
                try listing.add(
                    ["name", "version", "kind", "state", "fingerprint", "ethereumAddress"].map(key.cell), json: key)
            }
        }
        if count == 0 {
            call.output.remark("there are no keys yet: run `coffer key new NAME` or `coffer key import NAME`")
        }
    }

    static let keyShow: Command = Command(
        "key show", summary: "Show what is public of a key", parameters: [.keyName], example: "coffer key show hot"
    ) { call in
        let wallet = try call.wallet()
        let key = try wallet.key(call.value(.keyName))
        call.output.print(key)
        // The key that was asked for is shown even if another version is damaged.
        let others = ((try? wallet.versions(of: key.name)) ?? []).filter { $0.version != key.version }
        if !others.isEmpty {
            call.output.remark("other versions: \(others.map { "\($0.reference) (\($0.state.rawValue))" }.listed())")
        }
    }

    static let keyRotate: Command = Command(
        "key rotate", summary: "Give a name a new key, as its next version",
        details: "The new version has new addresses. The older ones still sign, so that their funds can be swept.",
        parameters: [.keyName.described(as: "The key's name")], example: "coffer key rotate hot"
    ) { call in
        let (name, wallet) = (try call.value(.keyName), try call.wallet())
        let old = try wallet.key(name)
        call.output.print(try wallet.rotateKey(named: name))
        call.output.warn("funds do not move by themselves: sweep them from \(old.reference), then disable it")
        try call.output.remarkOnBackup(of: "the new version", in: wallet)
    }
}

extension Key {
    static let headings: [String] = ["NAME", "VERSION", "KIND", "STATE", "FINGERPRINT", "ETHEREUM ADDRESS"]

    var cells: [String] {
        [name, "\(version)", kind.rawValue, state.rawValue, fingerprint.description, ethereumAddress.description]
    }
}

extension Output {
    func print(_ key: Key) {
        let rows = [
            ["Key", key.reference], ["Kind", key.kind.rawValue + (key.isExportable ? ", exportable" : "")],
            ["State", key.state.rawValue], ["Public key", key.publicKey.description],
            ["Fingerprint", key.fingerprint.description], ["Ethereum address", key.ethereumAddress.description],
        ]
        print(Columns.text(rows), json: key.json)
    }
}
