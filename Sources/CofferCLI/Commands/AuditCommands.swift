import Coffer
import CofferSystem

// The journal for people outside the wallet: totals, and files that can be checked without it.
extension Command {
    private static let exportFile: Parameter = .argument("FILE", "A new file; its signature goes into FILE.sig")

    static let journalPublicKey: Command = Command(
        "journal public-key", summary: "Print the public key that checks the journal's exports",
        details: """
            It is a P-256 key in the enclave, made at its first use. Give it to the auditor before any export, and by
            another way than the exports take.
            """,
        example: "coffer journal public-key > journal.pem"
    ) { call in
        let key = try call.wallet().vault.namedKeys.journalKey()
        call.output.print(key.publicKey.pem.trimmed, json: key.json)
    }

    static let journalExport: Command = Command(
        "journal export", summary: "Write the journal to a signed file",
        details: """
            The file is JSON Lines. Its first line names the wallet and the range, whose `after` is the `through` of the
            export before it if no entry lies between them. Anyone can check it with the public key, by
            `openssl dgst -sha256 -verify journal.pem -signature FILE.sig FILE`.
            """,
        parameters: [exportFile, .since, .until],
        example: "coffer journal export january.jsonl --since 2026-01-01 --until 2026-01-31"
    ) { call in
        let (path, query) = try (call.newFile(exportFile) ?? "", call.journalQuery(from: [.since, .until]))
        let vault = try call.wallet().vault
        let key = try vault.namedKeys.journalKey()
        let export = try vault.exporter(
            of: .export, to: path, by: .operator, progress: call.output.progress("Exporting")
        )
        .write(vault.journal.range(since: query.since, until: query.until), signedBy: key)
        call.output.print("Exported \(export.range.text) to \(path.printable)", json: export.json)
        try call.warnOfArchive(reachedFrom: query.since)
    }

    static let journalArchive: Command = Command(
        "journal archive", summary: "Move the journal's oldest entries to a signed file",
        details: """
            The file is an export of all up to --until. Once it is durable and has been read back, its entries are removed
            from the store, so it is their only copy. Nothing is removed that a limit, an idempotency key or an unfinished
            request still needs. Signing goes on meanwhile. If the command is stopped, run it again.
            """,
        parameters: [exportFile, .until.required], example: "coffer journal archive 2025.jsonl --until 2025-12-31"
    ) { call in
        let (path, query) = try (call.newFile(exportFile) ?? "", call.journalQuery(from: [.until]))
        let request = ArchiveRequest(to: path, until: query.until, progress: call.output.progress("Archiving"))
        let export = try call.wallet().engine.perform(request, as: .operator)
        call.output.print("Archived \(export.range.text) to \(path.printable)", json: export.json)
    }

    static let journalReport: Command = Command(
        "journal report", summary: "Total what was signed, by rule, key and asset",
        details: """
            Amounts are those that limits count: a coin's includes the greatest fee, and transactions that replace each
            other count once, at the largest. With --json or --csv they are in the asset's smallest unit.
            """,
        parameters: [.since, .until, .csv], example: "coffer journal report --since 2026-01-01 --until 2026-01-31"
    ) { call in
        let (query, isCSV) = try (call.journalQuery(from: [.since, .until]), call.wantsCSV())
        let journal = try call.wallet().vault.journal
        let range = try journal.range(since: query.since, until: query.until)
        let lines = try JournalReport(of: range, in: journal, progress: call.output.progress("Reading")).lines
        try call.warnOfArchive(reachedFrom: query.since)
        guard !isCSV else {
            call.output.write(CSV.line(JournalReport.columns))
            for line in lines { call.output.write(CSV.line(JournalReport.values(of: line).map { $0 ?? "" })) }
            return
        }
        try call.output.list(["RULE", "KEY", "ASSET", "REQUESTS", "AMOUNT"]) { listing in
            for line in lines { try listing.add(JournalReport.cells(of: line), json: JournalReport.json(of: line)) }
        }
    }
}

extension Invocation {
    /// Says so if a span of time may reach entries that are no longer in the store, so that none is missed in silence.
    func warnOfArchive(reachedFrom since: Int) throws {
        let reader = try wallet().vault.journal.reader
        guard let archive = try reader.newestArchive(),
            let last = try reader.entryUnlessArchived(at: archive.range.through.sequence), since <= last.journalTime
        else { return }
        output.warn(
            "this leaves out the entries up to \(last.head.sequence) (\(WallClock.timestamp(last.journalTime))), "
                + "which were archived")
    }
}

extension JournalReport {
    fileprivate typealias Line = (heading: Heading, totals: Totals)

    fileprivate static let columns: [String] = ["rule", "key", "asset", "chain", "requests", "amount", "fee"]

    fileprivate static func values(of line: Line) -> [String?] {
        let (heading, totals) = line
        return [
            heading.rule, heading.key, heading.asset?.description, heading.chain, totals.requests.description,
            totals.amount.description, totals.fee.description,
        ]
    }

    fileprivate static func json(of line: Line) -> JSON {
        var json = JSON.object(zip(columns, values(of: line)).map { JSON.Member($0, $1.map(JSON.string) ?? .null) })
        json["requests"] = .number(line.totals.requests.description)
        return json
    }

    fileprivate static func cells(of line: Line) -> [String] {
        let (heading, totals) = line
        let asset = heading.asset.map { $0.description + (heading.chain.map { " (\($0))" } ?? "") }
        return [
            heading.rule ?? "(operator)", heading.key ?? "-", asset ?? "-", totals.requests.description,
            heading.asset?.format(totals.amount) ?? "-",
        ]
    }
}

extension JournalRange {
    fileprivate var text: String {
        count.counted("entry", "entries") + (count == 0 ? "" : " (\(after.sequence + 1) to \(through.sequence))")
    }
}
