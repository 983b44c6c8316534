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
            limit stays spent. A policy is rejected whole if it has an unknown or misplaced field, a rule that does not say
            what it leaves open, or a rule that cannot be reached.
            """,
        parameters: [.input("The policy, as JSON")] + Parameter.remote, example: "coffer policy set policy.json"
    ) { call in
        let policy = try Policy(parsing: call.input().readAll(limit: .json))
        let answer = try call.change(.setPolicy, ["policy": policy.json])
        call.output.print("The policy has \(policy.rules.count.counted("rule"))", json: answer)
        answer["warnings"]?.array?.compactMap(\.string).forEach(call.output.warn)
    }

    private static let sequence: Parameter = .option(
        "--at", "SEQUENCE", "The policy that was in force at this journal entry")

    static let policyShow: Command = Command(
        "policy show", summary: "Print the policy in force", parameters: [sequence] + Parameter.remote,
        example: "coffer policy show > policy.json"
    ) { call in
        let place = try call.integer(sequence, in: 1...Int.max)
        let policy = try call.answer(to: Report.policy(atEntry: place)) {
            try $0.get("/v1/policy", query: [("at", place.map(String.init))])
        }
        call.output.print(policy.indented, json: policy)
    }

    static let policyHistory: Command = Command(
        "policy history", summary: "List every policy that was set",
        details: "`policy show --at SEQUENCE` prints one of them. With --json, each comes in full.",
        parameters: Parameter.remote, example: "coffer policy history"
    ) { call in
        let versions = try call.answer(to: Report.policyHistory) { try $0.get("/v1/policy/history") }
        let count = try call.output.list(["SEQUENCE", "TIME", "BY", "RULES", "SHA-256"], of: versions) {
            ["sequence", "time", "user", "rules", "sha256"].map($0.cell)
        }
        if count == 0 { call.output.remark("no policy has been set") }
    }

    private static let windows: [(partition: Policy.Partition, option: Parameter)] = Policy.Partition.allCases.map {
        (
            $0,
            .option(
                "--\($0.rawValue)", $0 == .to ? "ADDRESS" : "NAME", "For each limit by \($0.rawValue), show this window"
            )
        )
    }

    static let policyUsage: Command = Command(
        "policy usage", summary: "Show what is left of each rolling limit",
        details: """
            A limit with "by" has many windows, and shows the one that an option names. With --json, amounts are decimal
            strings in the asset's smallest unit.
            """,
        parameters: windows.map(\.option) + Parameter.remote, example: "coffer policy usage --subject customer-17"
    ) { call in
        let values = windows.compactMap { window in call[window.option].map { (window.partition, $0) } }
        let usages =
            try call.service()?.get("/v1/usage", query: values.map { ($0.rawValue, $1) }).array
            ?? call.wallet().limitUsage(for: Dictionary(uniqueKeysWithValues: values)).map(\.json)
        try call.output.print(usages: usages)
    }

    static let policyTest: Command = Command(
        "policy test", summary: "Print the rule that would allow a request",
        details: """
            The request is a transaction, typed data, an authorization or a PSBT; other text is a personal message. It
            is judged as it would be now, limits included, and a refusal exits 4. Nothing is signed, charged or
            journalled.
            """,
        parameters: [.input("The request"), askingClient, signingKey, .subject, BitcoinOption.networkOfCoins]
            + Parameter.remote,
        example: "coffer policy test transaction.json --client payments --key hot"
    ) { call in
        let (client, key) = (try call.value(askingClient), try call.value(signingKey))
        let request = try call.input().readAll(limit: .psbt)
        let (network, subject) = (call.namedBitcoinNetwork, call[.subject])
        let test = PolicyTestRequest(request, client: client, key: key, subject: subject, network: network)
        let answer = try call.answer(to: test) {
            let text =
                try request.starts(with: "psbt".utf8) && PSBT.isMeant(by: request)
                ? request.base64 : SavedText.string(request)
            return try $0.post(
                "/v1/policy/test",
                .members([
                    "request": .string(text), "client": .string(client), "key": .string(key),
                    "subject": subject.map(JSON.string), "network": network.map { .string($0.rawValue) },
                ]))
        }
        call.output.print(answer.cell("rule").printable, json: answer)
    }
}

extension Output {
    /// Prints what `LimitUsage.json` gives for each limit.
    fileprivate func print(usages: [JSON]) throws {
        try list(["RULE", "LIMIT", "PER", "SPENT", "LEFT"]) { listing in
            for usage in usages {
                let amounts = ["limit", "spent", "remaining"].map { usage["text"]?[$0]?.string ?? "-" }
                let of =
                    usage["path"]?.string.map { " of \($0)" }
                    ?? ["fee": " of fees", "unapproved": " unapproved"][usage["measure"]?.string ?? ""]
                let by = usage["by"]?.string.map { " by \($0)" }
                try listing.add(
                    [
                        usage["rule"]?.string ?? "", amounts[0] + (of ?? ""), (usage["per"]?.string ?? "") + (by ?? ""),
                        amounts[1], amounts[2],
                    ],
                    json: usage)
            }
        }
        if usages.isEmpty { remark("no rule has a limit") }
        let notes = usages.compactMap { usage -> String? in
            guard let rule = usage["rule"]?.string, let others = usage["inherited"]?.array?.compactMap(\.string),
                !others.isEmpty
            else { return nil }
            return "\"\(rule)\" also counts what was spent under \(others.map(\.quoted).listed())"
        }
        for note in notes.distinct { remark(note) }
    }
}
