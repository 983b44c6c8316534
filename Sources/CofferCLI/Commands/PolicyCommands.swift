import Coffer
import CofferService
import CofferSystem

extension Command {
    private static let askingClient: Parameter = Parameter.option("--client", "NAME", "The client that would ask")
        .required
    private static let signingKey: Parameter = Parameter.option("--key", "NAME", "The key that would sign").required

    static let policySet: Command = Command(
        "policy set", summary: "Set the rules that say what each client may have signed",
        details: """
            The policy replaces the one before, in every running service from its next request. What was spent under a
            limit stays spent. A policy with an unknown or misplaced field is rejected whole.
            """,
        parameters: [.input("The policy, as JSON")] + Parameter.remote, example: "coffer policy set policy.json"
    ) { call in
        let policy = try Policy(parsing: call.input().readAll(limit: .json))
        let answer = try call.change(.setPolicy, ["policy": policy.json])
        call.output.print("The policy has \(policy.rules.count.counted("rule"))", json: answer)
        answer["warnings"]?.array?.compactMap(\.string).forEach(call.output.warn)
    }

    static let policyShow: Command = Command(
        "policy show", summary: "Print the policy in force", parameters: Parameter.remote,
        example: "coffer policy show > policy.json"
    ) { call in
        let policy = try call.answer(to: Report.policy) { try $0.get("/v1/policy") }
        call.output.print(policy.indented, json: policy)
    }

    static let policyUsage: Command = Command(
        "policy usage", summary: "Show what is left of each rolling limit",
        details: "With --json, amounts are decimal strings in the asset's smallest unit.",
        example: "coffer policy usage"
    ) { call in
        let usages = try call.wallet().limitUsage()
        try call.output.list(["RULE", "LIMIT", "PER", "SPENT", "LEFT"]) { listing in
            for usage in usages {
                let format = usage.asset.format
                try listing.add(
                    [
                        usage.rule, format(usage.limit), usage.period.description, format(usage.spent),
                        format(usage.remaining),
                    ],
                    json: usage.json)
            }
        }
        if usages.isEmpty { call.output.remark("no rule has a limit") }
        for usage in usages where !usage.inherited.isEmpty {
            call.output.remark(
                "\"\(usage.rule)\" also counts what was spent under \(usage.inherited.map(\.quoted).listed())")
        }
    }

    static let policyTest: Command = Command(
        "policy test", summary: "Print the rule that would allow a request",
        details: """
            The request is a transaction, typed data, an authorization or a PSBT; other text is a personal message. It
            is judged as it would be now, limits included, and a refusal exits 4. Nothing is signed, charged or
            journalled.
            """,
        parameters: [.input("The request"), askingClient, signingKey, BitcoinOption.networkOfCoins] + Parameter.remote,
        example: "coffer policy test transaction.json --client payments --key hot"
    ) { call in
        let (client, key) = (try call.value(askingClient), try call.value(signingKey))
        let request = try call.input().readAll(limit: .psbt)
        let network = call.namedBitcoinNetwork
        let answer = try call.answer(to: PolicyTestRequest(request, client: client, key: key, network: network)) {
            let text =
                try request.starts(with: "psbt".utf8) && PSBT.isMeant(by: request)
                ? request.base64 : SavedText.string(request)
            return try $0.post(
                "/v1/policy/test",
                .members([
                    "request": .string(text), "client": .string(client), "key": .string(key),
                    "network": network.map { .string($0.rawValue) },
                ]))
        }
        call.output.print(answer.cell("rule").printable, json: answer)
    }
}
