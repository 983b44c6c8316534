import Coffer
import CofferSystem

extension Command {
    private static let finalize: Parameter = .flag("--finalize", "Make each input final that has enough signatures")
    private static let extract: Parameter = .flag(
        "--extract", "Print the finished transaction in hex; fail if it would be incomplete")
    private static let bip137: Parameter = .flag(
        "--bip137", "Sign by BIP-137 for p2wpkh too, as Electrum and Trezor do")
    private static let address: Parameter = Parameter.option("--address", "A", "The address that signed").required
    private static let signature: Parameter = Parameter.option("--signature", "S", "The signature").required

    static let btcSign: Command = Command(
        "btc sign", summary: "Check a PSBT as a hardware wallet would, and sign its inputs",
        details: """
            Reads a PSBT of version 0 or 2 in binary, Base64 or hex, and prints it in Base64 in the same version.

            It exits 4 for a fee over its caps, a sighash type other than ALL or DEFAULT, an amount that nothing \
            proves, a burn, and coins of another network than --network. It exits 3 for forged change, a wrong \
            parent, a repeated input, and a PSBT with nothing of the key's.
            """,
        parameters: [.input("The PSBT"), BitcoinOption.key, finalize, extract] + Parameter.principal
            + BitcoinOption.guards + [
                BitcoinOption.networkOfCoins
            ],
        exclusive: [[finalize, extract]],
        example: """
            coffer btc sign spend.psbt --key hot > signed.psbt
            coffer btc sign spend.psbt --key hot --extract --max-fee '50000 sat'
            """
    ) { call in
        var options = try call.bitcoinOptions()
        options.completion = call.has(extract) ? .extract : call.has(finalize) ? .finalize : .signOnly
        let (name, psbt) = (try call.value(BitcoinOption.key), try call.psbt())
        let signed = try call.wallet().sign(psbt, with: name, options: options, as: call.principal())
        let (transaction, intent) = (signed.transaction, signed.intent)
        if call.output.isJSON {
            let result: JSON = [
                "psbt": "", "complete": .bool(transaction != nil),
                "transaction": transaction.map { .string($0.description) } ?? .null,
                "txid": .string(signed.transactionID), "signedInputs": .array(signed.signedInputs.map(JSON.integer)),
            ]
            try call.output.print(signed.psbt, in: result, isIndented: call.output.results.isTerminal)
        } else if call.has(extract), let transaction {
            call.output.print(line: transaction.description)
        } else {
            try call.output.print(signed.psbt)
        }
        intent.warnings.forEach(call.output.warn)
        if let fee = intent.fee, !signed.signedInputs.isEmpty {
            let inputs = "\(signed.signedInputs.count) of \(intent.inputs.count.counted("input"))"
            call.output.remark("signed \(inputs), paying \(intent.amount) and a fee of \(fee)")
        } else {
            call.output.remark("the key's signatures were there already")
        }
        if call.has(finalize), transaction == nil { call.output.remark("some inputs could not be made final yet") }
    }

    static let btcInspect: Command = Command(
        "btc inspect", summary: "Say who a PSBT pays, which output is proven change, and the fee",
        details: "Nothing is signed. A warning tells if `btc sign` would refuse it. Amounts in JSON are satoshis.",
        parameters: [.input("The PSBT"), BitcoinOption.key] + BitcoinOption.guards + [BitcoinOption.networkOfCoins],
        example: "coffer btc inspect spend.psbt --key hot"
    ) { call in
        let (name, options, psbt) = (try call.value(BitcoinOption.key), try call.bitcoinOptions(), try call.psbt())
        let review = try call.wallet().engine.review(psbt, for: name, network: options.network)
        call.output.print(review.intent.description, json: review.intent.report)
        review.intent.warnings.forEach(call.output.warn)
        if let refusal = review.refusal(under: options) {
            call.output.warn("this would not be signed: \(refusal.message)")
        }
    }

    static let btcSignMessage: Command = Command(
        "btc sign-message", summary: "Sign a message, to prove control of an address",
        details: """
            Signs the file's exact bytes: by BIP-322's simple form (smp…) for p2wpkh and p2tr, and by BIP-137 for \
            p2pkh and p2sh-p2wpkh.
            """,
        parameters: [
            .input("The message"), BitcoinOption.key, BitcoinOption.type, BitcoinOption.account, BitcoinOption.change,
            BitcoinOption.index, BitcoinOption.network, bip137,
        ] + Parameter.principal,
        example: "printf 'hello' | coffer btc sign-message --key hot --type p2tr"
    ) { call in
        let (branch, index) = (try call.bitcoinBranch(ofKey: call.value(BitcoinOption.key)), try call.bitcoinIndex())
        let message = BitcoinMessage(bytes: try call.input().readAll(limit: .message), usesBIP137: call.has(bip137))
        let signed = try call.wallet().sign(
            message, on: branch, at: index, network: call.bitcoinNetwork, as: call.principal())
        call.output.print(
            signed.description,
            json: ["signature": .string(signed.description), "address": .string(signed.address.description)])
    }

    static let btcVerifyMessage: Command = Command(
        "btc verify-message", summary: "Check a message's BIP-322 or BIP-137 signature",
        details: "Exits 1 if the address did not sign these exact bytes. It needs no wallet.",
        parameters: [
            .input("The message"), address, signature,
            BitcoinOption.network.described(as: "Require an address of this network"),
        ],
        example: "coffer btc verify-message message.txt --address \"$ADDRESS\" --signature \"$SIGNATURE\""
    ) { call in
        let signer = try locating(address.name) {
            try BitcoinAddress(parsing: call.value(address), network: call.namedBitcoinNetwork)
        }
        try BitcoinMessage(bytes: call.input().readAll(limit: .message)).verify(call.value(signature), by: signer)
        call.output.print("valid: signed by \(signer)", json: ["valid": true, "address": .string(signer.description)])
    }
}
