import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords

/// The readable text that people sign to approve or reject a request.
///
/// It follows from the request as it is shown, and from nothing else, so an approver's own machine can work it out again.
/// Only Coffer's own lines begin in the first column. All that comes from the payload is escaped and indented, and is
/// wrapped here, so that no terminal wraps it into what looks like a line of its own.
package struct Statement: Sendable {
    package let text: String
    /// One sentence that says what the request would do.
    let summary: String
    let warnings: [String]
    /// What a change of the policy adds and removes.
    let difference: [String]?

    private static let width: Int = 80
    /// A small payload can make a long statement: each value of typed data is shown with the names of all above it.
    private static let limit: SizeLimit = SizeLimit("the statement of a request that needs approval", mebibytes: 4)

    /// `request` is what `RequestRecord.json` gives. Its own `statement` is not read.
    package init(of request: JSON) throws {
        let fields = try JSONField(request).object()
        let payload = try fields.required("payload")
        let effect = try Effect(of: payload)
        let asker =
            try fields["client"].map { "the client \(try $0.string())" }
            ?? fields["user"].map { "the user \(try $0.string())" } ?? "the operator"
        let fee = try fields["maxFee"].map { try (effect.coin ?? .units).format($0.quantity()) }
        let above: [(String, String?)] = try [
            ("Coffer request", fields.required("id").string()), ("Wallet", fields.required("wallet").string()),
            ("Asked by", asker), ("Key", fields["key"]?.string()),
            ("Action", payload.object().required("action").string()),
        ]
        let below: [(String, String?)] = try [
            ("Greatest fee", fee), ("Payload", "sha256:\(SHA256.hash(payload.value.bytes))"),
            ("Expires", fields.required("expires").string()),
        ]
        func own(_ rows: [(String, String?)]) -> [String] {
            rows.compactMap { label, value in value.map { "\(label): \($0)" } }
        }
        let body = [effect.summary] + effect.lines + effect.warnings.map { "Warning: \($0)." }
        let lines = (own(above) + [""] + body.map { "  " + $0 } + [""] + own(below)).map(\.printable)
        // Any policy that can be set must also be able to go through the quorum.
        if !effect.isDifference { try Self.limit.check(lines.reduce(0) { $0 + $1.utf8.count }) }
        text = lines.map { Self.wrapped($0) + "\n" }.joined()
        (summary, warnings) = (effect.summary.printable, effect.warnings.map(\.printable))
        difference = effect.isDifference ? effect.lines.map(\.printable) : nil
    }

    /// Breaks a line at spaces where it can. Any character beyond ASCII is taken to fill two columns.
    private static func wrapped(_ line: String) -> String {
        let continuation = "    | "
        var (rest, result, room) = (line.unicodeScalars[...], "", width)
        while true {
            var used = 0
            let fitting = rest.prefix { scalar in
                used += scalar.isASCII ? 1 : 2
                return used <= room
            }
            guard fitting.endIndex < rest.endIndex else { return result + String(rest) }
            let space = rest[...fitting.endIndex].drop { $0 == " " }.lastIndex(of: " ")
            result += String(rest[..<(space ?? fitting.endIndex)]) + "\n" + continuation
            rest = space.map { rest[$0...].dropFirst() } ?? rest[fitting.endIndex...]
            room = width - continuation.count
        }
    }
}

/// What a payload would do, in words.
struct Effect {
    var summary: String
    var lines: [String] = []
    var warnings: [String] = []
    /// What its fee is paid in.
    var coin: Policy.Asset?
    var isDifference: Bool = false
    // The statement has these two in its lines. A review shows them by themselves.
    var chain: String?
    var movements: [Movement] = []

    private static let longestBatch: Int = 1000

    /// What each change does, by its action. The lines that follow give its terms.
    private static let changes: [JournalAction: String] = [
        .listSet: "Make an address list hold these addresses, and no others.", .listEdit: "Change an address list.",
        .listDelete: "Delete an address list.", .clientAdd: "Add a client, and give its token to the one who asks.",
        .clientRotate: "Make a new token for a client, and give it to the one who asks.",
        .userInvite: "Give the one who asks a link that enrols a passkey, which then signs as this user.",
        .userAdd: "Add a user, and give their token to the one who asks.", .userRemove: "Remove a user.",
        .quorumSet: "Set how many admins must approve whatever grants.", .walletUnfreeze: "End the freeze.",
        .keyEnable: "Let a key sign again.", .keyDelete: "Delete a key.",
        .keyExport: "Give a private key to the one who asks. No rule binds it after that.",
        .descriptorRegister: "Register a descriptor, whose addresses then count as the wallet's own.",
        .enclaveApprove: "Give another machine every key of the wallet.",
        .enclaveRotate: "Move the wallet's keys to another enclave.",
        .recoveryReplace: "Give a new recovery key, which opens every key, to the one who asks.",
        .journalArchive: "Move the journal's oldest entries into a file for the one who asks, and out of the wallet.",
        .requestResume: "Resume sends after a loss of journal entries. A retry of a lost payment would then pay again.",
        .p256Delete: "Destroy a P-256 key.",
        .p256Sign: "Sign a digest with a P-256 key.", .bitcoinSignMessage: "Sign a message for a Bitcoin address.",
    ]
}

extension Effect {
    init(of payload: JSONField) throws {
        let fields = try payload.object()
        let action = JournalAction(try fields.required("action").string())
        let functions = try fields["functions"]?.map { try $0.parsed(by: ABIFunction.init(signature:)) } ?? []
        if let inspection = try EthereumInspection(canonical: fields, naming: functions) {
            self.init(inspection)
            if let send = try fields["replaces"]?.string() { lines.append("in place of the send: \(send)") }
        } else if action == .bitcoinSign {
            try self.init(spend: fields)
        } else if action == .batch {
            try self.init(batch: fields.required("requests"), functions: functions)
        } else if action == .policySet {
            let lines = try PolicyDifference(from: fields.required("before"), to: fields.required("after")).lines
            self.init(
                summary: lines.isEmpty ? "Set the policy that is in force." : "Change the policy.", lines: lines,
                isDifference: true)
        } else {
            guard let summary = Self.changes[action] else {
                throw try fields.required("action").reject(
                    "is not one that this version of Coffer can put into words", hint: "use the wallet's version")
            }
            let terms = fields.members.filter { $0.name != "action" }
            self.init(summary: summary, lines: terms.flatMap { Self.lines(of: $0.value, label: $0.name) })
            if [.listSet, .listEdit].contains(action), terms.contains(where: { $0.value["sha256"] != nil }) {
                warnings.append("the addresses are too many to show, so only their number and hash stand here")
            }
        }
    }

    private init(_ inspection: EthereumInspection) {
        self.init(
            summary: inspection.summary, lines: inspection.details.map { "\($0.label): \($0.text)" },
            warnings: inspection.warnings, coin: Policy.Asset(inspection.intent.coin))
        chain = inspection.intent.chainID.map { id in
            EthereumChain(id: id).map { "\($0.name) (\(id))" } ?? id.description
        }
        movements = Intent.ethereum(inspection.intent).movements
    }

    private init(batch: JSONField, functions: [ABIFunction]) throws {
        guard batch.value.array?.count ?? 0 <= Self.longestBatch else {
            throw CofferError.tooLarge(
                "a batch that needs approval may have at most \(Self.longestBatch) transactions", hint: "split it")
        }
        let parts = try batch.map { request in
            guard let inspection = try EthereumInspection(canonical: request.object(), naming: functions) else {
                throw request.reject("is not a transaction", hint: "a batch holds nothing else")
            }
            return Effect(inspection)
        }
        guard parts.allSatisfy({ $0.coin == parts[0].coin }) else {
            throw CofferError(
                .badInput, "a batch that needs approval must pay its fees in one coin", hint: "split it by chain")
        }
        self.init(summary: "Sign \(parts.count.counted("transaction")).", coin: parts.first?.coin)
        chain = parts.map { $0.chain ?? "any" }.distinct.joined(separator: ", ")
        for (number, part) in zip(1..., parts) {
            movements += part.movements
            lines += ["\(number). \(part.summary)"] + part.lines.map { "  " + $0 }
            warnings += part.warnings.map { "transaction \(number): \($0)" }
        }
    }

    private init(spend fields: JSONFields) throws {
        let network: BitcoinNetwork = try fields.required("network").choice()
        let payments = try fields.required("payments").map { field in
            let payment = try field.object()
            let script = try payment.required("script").hex()
            let recipient = BitcoinAddress(script: script, network: network)?.description ?? "the script \(script.hex)"
            return (recipient: recipient, amount: try payment.required("amount").quantity())
        }
        let format = Policy.Asset.bitcoin.format
        let total = format(payments.reduce(.zero) { $0.saturating(adding: $1.amount) })
        self.init(
            summary: payments.isEmpty
                ? "Move coins within the wallet."
                : "Pay \(total) to \(payments.count == 1 ? payments[0].recipient : "\(payments.count) outputs").",
            lines: ["chain: Bitcoin \(network.rawValue)"]
                + payments.map { "pay: \(format($0.amount)) to \($0.recipient)" },
            coin: .bitcoin)
        (chain, movements) = (
            "Bitcoin \(network.rawValue)", payments.map { Movement(satoshis: $0.amount, to: $0.recipient) }
        )
        if fields["unbound"] != nil {
            warnings.append(
                "the signatures do not bind these payments or the fee: whoever holds them may take the coins")
        }
    }

    /// One line for each value, so that no term of a change goes unshown.
    private static func lines(of value: JSON, label: String) -> [String] {
        switch value {
        case .object(let members) where !members.isEmpty:
            members.flatMap { lines(of: $0.value, label: "\(label).\($0.name)") }
        case .array(let elements) where !elements.isEmpty: elements.flatMap { lines(of: $0, label: label) }
        default: ["\(label): \(value.string ?? value.description)"]
        }
    }
}
