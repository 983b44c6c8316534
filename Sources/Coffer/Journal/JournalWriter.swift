import CofferSystem

/// Appends to the journal. Submissions that arrive during a commit share the next one.
final class JournalWriter: Sendable {
    /// Runs on the thread that commits, so it must neither wait nor append.
    typealias Completion = @Sendable (Result<Submission.Verdict, any Error>) -> Void
    private typealias Waiting = (submission: Submission, completion: Completion)

    let clock: JournalClock = JournalClock()
    let baselines: Baselines = Baselines()

    private let journal: any JournalStore
    private let authentication: AuthenticationKey
    private let waiting: Lock<(list: [Waiting], isCommitting: Bool)> = Lock(([], false))
    private let position: Lock<JournalPosition> = Lock(JournalPosition())
    private let failure: Lock<Bool> = Lock(false)

    init(journal: any JournalStore, authentication: AuthenticationKey) {
        self.journal = journal
        self.authentication = authentication
    }

    var reader: CheckedJournal { CheckedJournal(reader: journal, authentication: authentication) }

    /// Where the journal stood when this process last looked.
    var lastPosition: JournalPosition { position.withLock { $0 } }

    /// Whether a commit has failed since this process last appended an entry.
    var hasFailed: Bool { failure.withLock { $0 } }

    /// Where the journal stands now.
    func currentPosition(withLedger: Bool) throws -> JournalPosition {
        // The position is taken first, or a commit in between would make the journal look cut short.
        var current = lastPosition
        try current.advance(to: journal.last(), in: reader, withLedger: withLedger)
        position.withLock { $0.merge(current) }
        return current
    }

    /// Returns once the verdict is durable.
    func append(_ submission: Submission) throws -> Submission.Verdict {
        let result = Promise<Result<Submission.Verdict, any Error>>()
        let isFirst = enqueue(submission, completion: result.fulfil)
        // A lone caller commits on its own thread. It leaves those who came meanwhile to another, and returns.
        if isFirst, commitWaiting() { commitInBackground() }
        return try result.wait().get()
    }

    /// Returns at once, and calls `completion` when the verdict is durable.
    func append(_ submission: Submission, completion: @escaping Completion) {
        if enqueue(submission, completion: completion) { commitInBackground() }
    }

    /// Says whether the caller must start the commits.
    private func enqueue(_ submission: Submission, completion: @escaping Completion) -> Bool {
        waiting.withLock { waiting in
            waiting.list.append((submission, completion))
            defer { waiting.isCommitting = true }
            return !waiting.isCommitting
        }
    }

    private func commitInBackground() {
        let drain: @Sendable () -> Void = { while self.commitWaiting() {} }
        if (try? startThread(named: "coffer.journal", drain)) == nil { drain() }
    }

    /// Commits all that waits, and says whether more has come since.
    private func commitWaiting() -> Bool {
        let list = waiting.withLock { waiting in
            defer { waiting.list = [] }
            return waiting.list
        }
        let verdicts = Result { try commit(list.map(\.submission)) }
        if case .failure = verdicts { failure.withLock { $0 = true } }
        for (index, waiting) in list.enumerated() { waiting.completion(verdicts.flatMap { $0[index] }) }
        return waiting.withLock { waiting in
            waiting.isCommitting = !waiting.list.isEmpty
            return waiting.isCommitting
        }
    }

    private func commit(_ submissions: [Submission]) throws -> [Result<Submission.Verdict, any Error>] {
        var verdicts: [Result<Submission.Verdict, any Error>] = []
        var (reached, hasRows) = (JournalPosition(), false)
        try journal.append { last, reader in
            let reader = CheckedJournal(reader: reader, authentication: authentication)
            var start = lastPosition
            let isCharging = submissions.contains { $0.claims.contains(where: \.isCharged) }
            try start.advance(to: last, in: reader, withLedger: isCharging)
            // What was built on must stay in the journal, whatever becomes of this commit.
            position.withLock { $0.merge(start) }
            var commit = try JournalCommit(of: submissions, at: start, in: reader, clock: clock, baselines: baselines)
            verdicts = submissions.map { submission in Result { try commit.decide(on: submission) } }
            let batch = try commit.chain()
            (reached, hasRows) = (commit.position, !batch.rows.isEmpty)
            return batch
        }
        if hasRows { failure.withLock { $0 = false } }
        position.withLock { $0.merge(reached) }
        return verdicts
    }
}
