import Coffer
import CofferService
import CofferSystem

extension Command {
    private static let savedHead: Parameter = .option("--head", "HEAD", "A line that `coffer journal head` printed")
    private static let newestFirst: Parameter = .flag("--newest-first", "Begin with the newest entry")
    private static let mostEntries: Parameter = .option("--limit", "N", "Stop after this many entries")
    private static let filters: [Parameter] = [
        .since, .until, .option("--key", "NAME", "Only entries of this key, or of NAME@VERSION"),
        .option("--client", "NAME", "Only entries of this client"),
        .option("--request-id", "ID", "Only entries of the request with this id or X-Request-Id"),
        .option("--paid", "ADDRESS", "Only signed entries that pay something to this address"),
        .option("--hash", "HASH", "Only entries of this transaction or digest"),
        .option(
            "--outcome", "OUTCOME", "Only entries that ended so", choices: JournalEntry.Outcome.allCases.map(\.rawValue)
        ),
        .option("--action", "ACTION", "Only entries of this action, such as eth.sign or policy.set"),
    ]

    static let journalList: Command = Command(
        "journal list", summary: "List what was signed, refused and changed",
        details: """
            Oldest first, each entry checked against the one before. With --json or --csv an entry also has its intent.
            An entry must meet every filter that is given.

            A TIME is a day (2026-01-31), a time (2026-01-31T12:00:00+01:00), or an age (90s, 30m, 24h, 7d). It is in
            UTC unless it names an offset. Both ends are included, so --until with a day takes in that whole day.
            """,
        parameters: filters + [newestFirst, mostEntries, .csv] + Parameter.remote,
        example: "coffer journal list --since 24h --key hot"
    ) { call in
        var query = try call.journalQuery(from: filters)
        query.order = call.has(newestFirst) ? .newest : .oldest
        let (limit, isCSV) = try (call.integer(mostEntries, in: 1...Int.max) ?? .max, call.wantsCSV())
        func forEachEntry(_ body: (JSON) throws -> Void) throws {
            guard let service = try call.service() else {
                try call.warnOfArchive(reachedFrom: query.since)
                return try call.wallet().vault.journal.forEachEntry(matching: query, atMost: limit) {
                    try body($0.json)
                }
            }
            let parameters = JournalQuery.parameterNames.map { name in
                (name, name == "order" ? query.order.rawValue : call.value(ofQueryParameter: name, among: filters))
            }
            try service.forEach("entries", of: "/v1/journal", query: parameters, atMost: limit, body)
        }
        guard !isCSV else {
            call.output.write(CSV.line(JournalEntry.csvHeadings))
            return try forEachEntry { entry in
                call.output.write(CSV.line(JournalEntry.csvCells(of: entry)))
                try call.output.flushIfLong()
            }
        }
        try call.output.list(["TIME", "BY", "ACTION", "KEY", "OUTCOME", "HASH OR REASON"]) { listing in
            try forEachEntry { try listing.add($0.journalCells, json: $0) }
        }
    }

    static let journalReindex: Command = Command(
        "journal reindex", summary: "Add what the journal's search index lacks",
        details: """
            Run it once on a wallet of format 1, whose entries a search must otherwise read one by one, or when
            `coffer journal verify` asks for it. No entry is changed, and signing goes on meanwhile.
            """,
        example: "coffer journal reindex"
    ) { call in
        let (journal, progress) = (try call.wallet().vault.journal, call.output.progress("Indexing"))
        let total = try journal.head().sequence
        let count = try journal.reindex { progress($0.head.sequence, max($0.head.sequence, total)) }
        call.output.print("The index is complete: \(count.counted("row")) added", json: ["added": .integer(count)])
    }

    static let journalHead: Command = Command(
        "journal head", summary: "Print the end of the journal, to be saved elsewhere",
        details: "Only a head that was saved off this machine can show later that the journal was cut short.",
        parameters: Parameter.remote, example: "coffer journal head"
    ) { call in
        let head = try call.answer(to: Report.journalHead) { try $0.get("/v1/journal/head") }
        call.output.print(head.cell("head").printable, json: head)
    }

    static let journalVerify: Command = Command(
        "journal verify", summary: "Check the journal's whole chain",
        details: "With --head it also checks that the journal still holds all that it held then.",
        parameters: [savedHead], example: "coffer journal verify --head \"$(cat saved-head)\""
    ) { call in
        let saved = try call.parsed(savedHead, by: JournalHead.init)
        let head = try call.wallet().verifyJournal(through: saved, progress: call.output.progress("Verifying"))
        let archived = try call.wallet().vault.journal.reader.start().sequence
        var json = head.json
        json["archived"] = .integer(archived)
        let checked = (head.sequence - archived).counted("entry", "entries")
        call.output.print(
            "The journal is sound: \(checked) checked"
                + (archived == 0 ? "" : ", after \(archived) that were archived"),
            json: json)
        if let saved, (1..<max(1, archived)).contains(saved.sequence) {
            call.output.warn(
                "the saved head was archived, so it was not compared: look for its MAC in that archive's file")
        }
    }
}

extension Parameter {
    static let since: Parameter = .option("--since", "TIME", "Only entries from this time on")
    static let until: Parameter = .option("--until", "TIME", "Only entries up to this time")
    static let csv: Parameter = .flag("--csv", "Print CSV for a spreadsheet")
}

extension Invocation {
    /// The query that these options spell. Each is named like the query's parameter.
    func journalQuery(from options: [Parameter]) throws -> JournalQuery {
        try JournalQuery(naming: Self.option) { value(ofQueryParameter: $0, among: options) }
    }

    fileprivate func value(ofQueryParameter name: String, among options: [Parameter]) -> String? {
        options.first { $0.name == Self.option(for: name) }.flatMap { self[$0] }
    }

    private static func option(for name: String) -> String { name == "requestId" ? "--request-id" : "--\(name)" }

    func wantsCSV() throws -> Bool {
        guard has(.csv), output.isJSON else { return has(.csv) }
        throw command.misuse("--csv and --json cannot be given together", hint: "choose one")
    }
}

extension JSON {
    fileprivate var journalCells: [String] {
        let asker = self["client"]?.string ?? (self["role"] == nil ? "(operator)" : cell("user"))
        let version = self["keyVersion"].map { "@\($0)" } ?? ""
        return [
            cell("time"), asker, cell("action"), self["key"]?.string.map { $0 + version } ?? "-", cell("outcome"),
            self["reason"]?.string ?? self["hash"]?.string ?? "",
        ]
    }
}
