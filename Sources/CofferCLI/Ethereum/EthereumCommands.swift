import Coffer
import CofferSystem

private let keyName: Parameter = .argument("NAME", "The key, as NAME or NAME@VERSION")
private let addressCount: Parameter = .option("--count", "N", "How many addresses, counting up from there (default 1)")
private let asMessage: Parameter = .flag("--message", "Take the file as a personal message, whatever it looks like")
private let signer: Parameter = .option("--address", "A", "The account that should have signed").required
private let signature: Parameter = .option(
    "--signature", "S", "The signature: r, s and v in hex, or the 64 bytes of EIP-2098"
).required

extension Command {
    static let ethAddress: Command = Command(
        "eth address", summary: "Show a key's addresses",
        details: "Each address is recorded before it is shown, so that a transaction's `from` finds its key and path.",
        parameters: [keyName] + EthereumOption.child + [addressCount], exclusive: [EthereumOption.child],
        example: """
            coffer eth address hot
            coffer eth address deposits --index 100 --count 50
            """
    ) { call in
        let (name, path) = (try call.value(keyName), try call.ethereumPath())
        let count = try call.integer(addressCount, in: 1...Int(DerivationPath.hardened)) ?? 1
        let wallet = try call.wallet()
        call.output.warnIfDisabled(try wallet.key(name))
        try call.output.list { listing in
            let request = EthereumAddressRequest(of: name, from: path.map { .path($0) } ?? .first, count: count)
            try wallet.engine.forEach(of: request, as: .operator) {
                try listing.add(
                    line: $0.address.description,
                    json: ["address": .address($0.address), "path": .string($0.path.description)])
            }
        }
    }

    static let ethInspect: Command = Command(
        "eth inspect", summary: "Say in plain words what a request would do",
        details: """
            Reads a transaction, signed or not, typed data or an authorization. Text that is neither JSON nor hex is \
            taken as a personal message. It needs no wallet, and signs nothing.
            """,
        parameters: [.input("The request"), asMessage, EthereumOption.hex],
        example: "coffer eth inspect transaction.json"
    ) { call in
        let inspection =
            call.has(asMessage) || call.has(EthereumOption.hex)
            ? EthereumInspection(try call.ethereumMessage())
            : try EthereumInspection(parsing: call.input().readAll(limit: .json))
        call.output.print(inspection.description, json: inspection.json)
        inspection.remark.map(call.output.remark)
    }

    static let ethVerifyMessage: Command = Command(
        "eth verify-message", summary: "Check the signature of a personal message",
        details: "Exits 1 if the account did not sign these exact bytes. It needs no wallet.",
        parameters: [.input("The message"), signer, signature, EthereumOption.hex],
        example: "coffer eth verify-message message.txt --address \"$ADDRESS\" --signature \"$SIGNATURE\""
    ) { call in
        let address = try locating(signer.name) { try EthereumAddress(parsing: call.value(signer)) }
        let claimed = try locating(signature.name) { try EthereumSignature(parsing: call.value(signature)) }
        try call.ethereumMessage().verify(claimed, by: address)
        call.output.print("valid: signed by \(address)", json: ["valid": true, "address": .address(address)])
    }
}
