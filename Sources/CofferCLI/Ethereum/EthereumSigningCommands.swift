import Coffer
import CofferSystem

private let batch: Parameter = .flag("--batch", "Read a transaction on each line, and sign all of them or none")

extension Command {
    static let ethSign: Command = Command(
        "eth sign", summary: "Sign a transaction",
        details: """
            Reads the JSON object of eth_signTransaction, or an unsigned transaction in hex, of any type from 0 to 4, \
            and prints the signed bytes. A field that is unknown, repeated, contradictory or out of range is an error.

            The transaction's `from` finds its key among the recorded addresses. Where --key is given too, the two \
            must agree.
            """,
        parameters: [.input("The transaction"), EthereumOption.key] + EthereumOption.child + [
            batch, EthereumOption.maxFee, EthereumOption.allowUnprotected, EthereumOption.allowBurn,
        ] + Parameter.principal,
        exclusive: [EthereumOption.child],
        example: """
            coffer eth sign transaction.json --key hot
            coffer eth sign payouts.jsonl --batch --max-fee "0.01 ether"
            """
    ) { call in
        let (account, guards) = (try call.ethereumAccount(), try call.ethereumGuards())
        guard call.has(batch) else {
            let transaction = try EthereumTransaction(parsing: call.input().readAll(limit: .json))
            let signed = try call.wallet().sign(transaction, with: account, guards: guards, as: call.principal())
            for loss in signed.transaction.losses { call.output.warn(loss.description) }
            return call.output.print(signed.description, json: signed.json)
        }
        let lines = try EthereumBatch(reading: call.input())
        let (results, warnings) = try lines.sign(
            with: account, guards: guards, in: call.wallet().engine, as: call.principal(),
            progress: call.output.progress("Signing")
        ) { [isJSON = call.output.isJSON] signed in isJSON ? signed.json.bytes : Array(signed.description.utf8) }
        try call.output.list { listing in try results.forEachGroup { try $0.forEach(listing.add(written:)) } }
        for warning in warnings { call.output.warn(warning) }
    }

    static let ethSignMessage: Command = Command(
        "eth sign-message", summary: "Sign a personal message (EIP-191)",
        details: "Signs the file's exact bytes, a final line end included, and prints r, s and v, with v 27 or 28.",
        parameters: [.input("The message")] + EthereumOption.signer + [EthereumOption.hex] + Parameter.principal,
        exclusive: [EthereumOption.child], example: "printf 'I own this account' | coffer eth sign-message --key hot"
    ) { call in
        let (account, message) = (try call.ethereumAccount(), try call.ethereumMessage())
        call.print(try call.wallet().sign(message, with: account, as: call.principal()), of: message)
    }

    static let ethSignTypedData: Command = Command(
        "eth sign-typed-data", summary: "Sign typed data (EIP-712)",
        details: """
            Reads {"types", "primaryType", "domain", "message"}, and prints r, s and v, with v 27 or 28. A missing \
            EIP712Domain is inferred. A member that is missing is an error. One that no type declares is not signed: \
            it is left out with a remark, unless it is in the domain and not empty, which is an error.
            """,
        parameters: [.input("The typed data")] + EthereumOption.signer + [EthereumOption.allowBurn]
            + Parameter.principal,
        exclusive: [EthereumOption.child],
        example: "coffer eth sign-typed-data order.json --key hot"
    ) { call in
        let (account, guards) = (try call.ethereumAccount(), try call.ethereumGuards())
        let data = try EthereumTypedData(parsing: call.input().readAll(limit: .json))
        call.print(try call.wallet().sign(data, with: account, guards: guards, as: call.principal()), of: data)
        data.remark.map(call.output.remark)
    }

    static let ethSignAuthorization: Command = Command(
        "eth sign-authorization", summary: "Sign a delegation of the account (EIP-7702)",
        details: """
            Reads {"chainId", "address", "nonce"}, and prints it with yParity, r and s added, ready for an \
            authorizationList. The code at the address gets full control of the account. If the account sends the \
            transaction itself, the nonce is the transaction's plus one.
            """,
        parameters: [.input("The authorization")] + EthereumOption.signer + [EthereumOption.allowUnprotected]
            + Parameter.principal,
        exclusive: [EthereumOption.child], example: "coffer eth sign-authorization delegation.json --key hot"
    ) { call in
        let (account, guards) = (try call.ethereumAccount(), try call.ethereumGuards())
        let authorization = try EthereumAuthorization(parsing: call.input().readAll(limit: .json))
        call.output.print(
            json: try call.wallet().sign(authorization, with: account, guards: guards, as: call.principal()).json)
    }
}

extension Invocation {
    fileprivate func print(_ signature: EthereumSignature, of request: some EthereumSignable) {
        output.print(signature.description, json: signature.json(signing: request.digest))
    }
}
