import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSystem
import CofferVault

/// The transactions of a file that has one on each line. It is signed whole or not at all, however long it is.
///
/// Only one part of it is in memory at a time. So a long batch is gone through three times: to read it, to check every
/// line against the wallet, and to sign. No result is handed over until the last part is in the journal.
package final class EthereumBatch {
    private static let linesInPart: Int = 1 << 14
    private static let bytesInPart: Int = 4 << 20
    /// The most lines of a batch that must be judged as one request, and so is held in memory whole.
    private static let mostUndividedLines: Int = 100_000
    /// The most keys that stay unwrapped from one part to the next. Each takes locked memory.
    private static let mostHeldKeys: Int = 256

    private var lineNumbers: [Int] = []
    /// The lines of every part but the last.
    private let earlierParts: Spool = Spool()
    private var lastPart: [EthereumTransaction] = []

    /// Reads JSON Lines, in which a line may also be an unsigned transaction in hex. An error names the first bad line.
    package init(reading source: some ByteSource) throws {
        var (lines, bytes) = ([[UInt8]](), 0)
        try LineReader.read(source, limit: .json) { line, number in
            if lines.count == Self.linesInPart || bytes >= Self.bytesInPart {
                _ = try parse(lines, from: lineNumbers.count - lines.count)
                try earlierParts.append(lines)
                (lines, bytes) = ([], 0)
            }
            lines.append(Array(line))
            lineNumbers.append(number)
            bytes += line.count
        }
        guard !lines.isEmpty else {
            throw CofferError(.badInput, "the batch is empty", hint: "give one transaction on each line")
        }
        lastPart = try parse(lines, from: lineNumbers.count - lines.count)
    }

    /// Signs every line, and gives what `render` makes of each result, in order, with the warnings about them all.
    package func sign(
        with account: EthereumAccount, guards: EthereumGuards, in engine: Engine, as principal: Principal,
        progress: @escaping ProgressHandler, render: @Sendable (EthereumSignedTransaction) -> [UInt8]
    ) throws -> (results: Spool, warnings: [String]) {
        let total = lineNumbers.count
        // A client's batch is charged whole, and under a quorum the operator's is approved whole.
        let isDivided =
            try lastPart.count < total && principal.isOperator && engine.vault.records.snapshot().manifest.quorum < 2
        let context = RequestContext(engine, for: principal, holdingKeys: isDivided ? Self.mostHeldKeys : 0)
        defer { context.signer.close() }
        func request(_ part: [EthereumTransaction], from start: Int) -> EthereumBatchRequest {
            let numbers = Array(lineNumbers[start..<start + part.count])
            return EthereumBatchRequest(part, lineNumbers: numbers, with: account, guards: guards)
        }
        let results = Spool()
        var warnings = EthereumBatchWarnings(count: total)
        func sign(_ part: [EthereumTransaction], from start: Int) throws {
            context.progress = { done, _ in progress(start + done, total) }
            let signed = try context.perform(request(part, from: start))
            try warnings.add(signed, lineNumbers: lineNumbers[start...])
            try results.append(Parallel.map(signed, size: 256, render))
        }
        func checkAll() throws {
            var payments = NonceClaims(capacity: total)
            try forEachPart { part, start in
                let request = request(part, from: start)
                payments.addPayments(of: request, operations: try context.check(request))
            }
            try payments.requireOnePaymentPerNonce()
        }
        if isDivided {
            try checkAll()
            try forEachPart(sign)
        } else {
            try sign(whole(), from: 0)
        }
        return (results, warnings.texts())
    }

    private func whole() throws -> [EthereumTransaction] {
        guard lineNumbers.count <= Self.mostUndividedLines else {
            throw CofferError.tooLarge(
                "a batch that a client's rules or a quorum must judge may hold at most \(Self.mostUndividedLines) lines",
                hint: "split it")
        }
        var all: [EthereumTransaction] = []
        try forEachPart { part, _ in all += part }
        return all
    }

    /// `start` is how many transactions come before the part.
    private func forEachPart(_ body: (_ part: [EthereumTransaction], _ start: Int) throws -> Void) throws {
        var start = 0
        try earlierParts.forEachGroup { lines in
            try body(parse(lines, from: start), start)
            start += lines.count
        }
        try body(lastPart, start)
    }

    private func parse(_ lines: [[UInt8]], from start: Int) throws -> [EthereumTransaction] {
        try Parallel.flatMap(count: lines.count, size: 128) { [lineNumbers] range in
            try range.map { try EthereumTransaction(line: lines[$0], number: lineNumbers[start + $0]) }
        }
    }
}

extension RequestContext {
    /// Gives what would be signed, or throws what it would be refused for now.
    fileprivate func check(_ request: EthereumBatchRequest) throws -> [RequestOperation] {
        try journallingRefusal {
            try withSnapshot { snapshot in
                let operations = try request.plan(in: snapshot, context: self).jobs.map { $0.operation }
                return try Authorization(of: operations, for: principal, in: snapshot, engine: engine).operations
            }
        }
    }
}
