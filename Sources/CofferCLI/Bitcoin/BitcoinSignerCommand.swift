import Coffer
import CofferSystem

extension Command {
    private enum Request: String, CaseIterable {
        case enumerate, getdescriptors, displayaddress, signtx
    }

    private static let request: Parameter = Parameter.argument(
        "REQUEST", "What Core asks", choices: Request.allCases.map(\.rawValue)
    ).optional
    private static let psbt: Parameter = Parameter.argument("PSBT", "For signtx, the PSBT in Base64").optional
    private static let onInput: Parameter = .flag("--stdin", "Read `signtx BASE64` from standard input")
    private static let fingerprint: Parameter = .option("--fingerprint", "F", "The fingerprint that Core expects")
    private static let chain: Parameter = .option(
        "--chain", "C", "Core's name for the network", choices: ExternalSigner.chains.map(\.key))
    private static let descriptor: Parameter = .option("--desc", "D", "For displayaddress, the address's descriptor")

    static let btcSigner: Command = Command(
        "btc signer", summary: "Be Bitcoin Core's external signer",
        details: """
            Core adds the request and its options. It has no terminal to offer, so give --passphrase-file. PSBTs meet \
            the same checks as in `btc sign`, and may not spend from another network's paths.

            Each reply is one line of JSON. As the protocol asks, a PSBT or address that is refused gives \
            {"error": "…"} and exit 0.
            """,
        parameters: [request, psbt, BitcoinOption.key, onInput, fingerprint, chain, BitcoinOption.account, descriptor]
            + BitcoinOption.guards + [BitcoinOption.network] + Parameter.principal,
        example: """
            coffer btc signer --key hot enumerate
            bitcoind -signer="coffer btc signer --key hot --passphrase-file /etc/coffer/passphrase"
            """
    ) { call in
        guard let request = call[request].flatMap(Request.init) ?? (call.has(onInput) ? .signtx : nil) else {
            throw call.command.misuse("`coffer btc signer` needs a request, or --stdin")
        }
        var options = try call.bitcoinOptions()
        if let network = ExternalSigner.chains.first(where: { $0.key == call[chain] })?.value {
            guard call.namedBitcoinNetwork ?? network == network else {
                throw call.command.misuse(
                    "Core is on \(network.rawValue), but --network says \(call.bitcoinNetwork.rawValue)")
            }
            options.network = network
        }
        func signer() throws -> ExternalSigner {
            try ExternalSigner(
                call.value(BitcoinOption.key), of: call.wallet().engine, as: call.principal(),
                fingerprint: call[fingerprint],
                options: options)
        }
        // Core reads an error from these two replies. For the others it shows the first line of standard error.
        func answering(_ answer: () throws -> Void) throws {
            do {
                try answer()
            } catch let error as CofferError where error.code != .usage {
                reply(
                    .members([
                        "error": .string(error.inCommandWords.description), "code": .string(error.code.rawValue),
                        "reason": error.refusal.map { .string($0.reason.rawValue) },
                    ]))
            }
        }
        func reply(_ json: JSON) { call.output.print(line: json.description) }
        switch request {
        case .enumerate: reply(try signer().enumeration)
        case .getdescriptors:
            let account = try call.integer(BitcoinOption.account, in: BitcoinOption.steps) ?? 0
            reply(try signer().descriptors(account: account))
        case .displayaddress: try answering { reply(try signer().address(of: call.value(descriptor))) }
        case .signtx:
            var signed: PSBT?
            try answering {
                let unsigned = try PSBT(
                    bytes: call.has(onInput)
                        ? ExternalSigner.psbt(inRequest: call.input().readAll(limit: .psbt))
                        : Array(call.value(psbt).utf8))
                signed = try signer().sign(unsigned)
            }
            if let signed { try call.output.print(signed, in: ["psbt": ""], isIndented: false) }
        }
    }
}
