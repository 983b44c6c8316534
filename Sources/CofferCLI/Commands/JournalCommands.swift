import Coffer
import CofferSystem

extension Command {
    private static let since: Parameter = .option("--since", "TIME", "Only entries from this time on")
    private static let until: Parameter = .option("--until", "TIME", "Only entries up to this time")
    private static let ofKey: Parameter = .option("--key", "NAME", "Only entries of this key, or of NAME@VERSION")
    private static let ofClient: Parameter = .option("--client", "NAME", "Only entries of this client")
    private static let savedHead: Parameter = .option("--head", "HEAD", "A line that `coffer journal head` printed")

    static let journalList: Command = Command(
        "journal list", summary: "List what was signed, refused and changed",
        details: """
            Oldest first, each entry checked against the one before. With --json an entry also has its intent.

            A TIME is a day (2026-01-31), a time (2026-01-31T12:00:00+01:00), or an age (90s, 30m, 24h, 7d). It is in
            UTC unless it names an offset. Both ends are included, so --until with a day takes in that whole day.
            """,
        parameters: [since, until, ofKey, ofClient], example: "coffer journal list --since 24h --key hot"
    ) { call in
        let start = try call.parsed(since) { try TimeSpan(parsing: $0) }?.milliseconds.lowerBound ?? .min
        let end = try call.parsed(until) { try TimeSpan(parsing: $0) }?.milliseconds.upperBound ?? .max
        guard start <= end else { throw call.command.misuse("--since is later than --until", hint: "swap them") }
        let (key, client) = (try call.parsed(ofKey, by: KeyReference.init), call[ofClient])
        let wallet = try call.wallet()
        try call.output.list(["TIME", "BY", "ACTION", "KEY", "OUTCOME", "HASH OR REASON"]) { listing in
            try wallet.vault.journal.forEachEntry(from: start) { entry in
                guard entry.earliestTime <= end, client == nil || entry.client == client,
                    key.map(entry.concerns) ?? true
                else { return }
                try listing.add(entry.cells, json: entry.json)
            }
        }
    }

    static let journalHead: Command = Command(
        "journal head", summary: "Print the end of the journal, to be saved elsewhere",
        details: "Only a head that was saved off this machine can show later that the journal was cut short.",
        example: "coffer journal head"
    ) { call in
        let head = try call.wallet().journalHead()
        call.output.print(head.description, json: head.json)
    }

    static let journalVerify: Command = Command(
        "journal verify", summary: "Check the journal's whole chain",
        details: "With --head it also checks that the journal still holds all that it held then.",
        parameters: [savedHead], example: "coffer journal verify --head \"$(cat saved-head)\""
    ) { call in
        let saved = try call.parsed(savedHead, by: JournalHead.init)
        let head = try call.wallet().verifyJournal(through: saved, progress: call.output.progress("Verifying"))
        call.output.print("The journal is sound: \(head.sequence.counted("entry", "entries")) checked", json: head.json)
    }
}

extension JournalEntry {
    fileprivate func concerns(_ reference: KeyReference) -> Bool {
        key == reference.name
            && (reference.version == nil || content["keyVersion"] == reference.version.map(JSON.integer))
    }

    fileprivate var cells: [String] {
        let version = content["keyVersion"].map { "@\($0)" } ?? ""
        return [
            WallClock.timestamp(milliseconds), client ?? "(operator)", action, key.map { $0 + version } ?? "-",
            outcome.rawValue, reason ?? hash ?? "",
        ]
    }
}

extension JournalHead {
    fileprivate var json: JSON { ["head": .string(description), "entries": .integer(sequence)] }
}
