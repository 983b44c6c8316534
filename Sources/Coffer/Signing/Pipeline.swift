import CofferSystem

/// The one way from a checked request to a signature: authorize, unwrap, sign, wipe, verify, journal.
///
/// The chains build `SigningJob`s in extensions of this type, which `Wallet` and `SigningSession` both call.
package final class Pipeline {
    /// What becomes of the journal's entries.
    package enum Mode {
        /// They are durable before a call returns.
        case immediate
        /// They gather in `deferred`, and whoever made the pipeline commits them before anything is released.
        case deferred
        /// Requests are only judged, so no refusal is recorded.
        case rehearsal
    }

    package let wallet: Wallet
    package let caller: Caller
    let stipulation: Stipulation?
    let mode: Mode
    var deferred: [PendingEntries] = []
    private var offered: (snapshot: Snapshot, freshness: Deadline)?
    /// For a `SigningSession`, the keys that it has unwrapped so far. Otherwise nil: a key is wiped once it has signed.
    private var held: [String: KeySecret]?

    /// Entries in one commit, so that a long batch needs little memory and lets other writers in.
    private static let commitSize: Int = 4096

    /// The stipulation's tags go on the entry of what is signed, and its condition must hold for that to be released.
    package init(
        _ wallet: Wallet, as caller: Caller, holdsKeys: Bool = false, stipulating stipulation: Stipulation? = nil,
        mode: Mode = .immediate
    ) {
        (self.wallet, self.caller, self.stipulation, self.mode) = (wallet, caller, stipulation, mode)
        held = holdsKeys ? [:] : nil
    }

    /// Lets a snapshot that was just taken stand in for the next reading of the manifest, if that comes at once.
    func offer(_ snapshot: Snapshot) { offered = (snapshot, Deadline(after: .milliseconds(1))) }

    func nextSnapshot() throws -> Snapshot {
        if let (snapshot, freshness) = offered.take(), freshness.remaining > .zero { return snapshot }
        return try wallet.snapshot(askingJournal: mode == .rehearsal)
    }

    /// Wipes the keys that a session held.
    func close() { held = nil }

    /// Signs all the jobs that `prepare` gives, or none. Each key is unwrapped once.
    ///
    /// `prepare` looks keys up in the snapshot, which shows a client only its own, and makes the chain's own checks. It
    /// runs again if a rotation overtakes it.
    package func sign<Output>(
        progress: ProgressHandler? = nil, _ prepare: (Snapshot) throws -> [SigningJob<Output>]
    ) throws -> [Output] {
        let (generation, jobs, claims, signatures) = try withSnapshot { snapshot in
            let jobs = try prepare(snapshot)
            let claims = try authorize(jobs.lazy.map(Petition.init), in: snapshot)
            // Signing counts for the first half of the progress, and verifying and journalling for the second.
            let (made, total) = (Lock(0), jobs.count)
            let signatures = try self.signatures(for: jobs, in: snapshot) { count in
                guard let progress else { return }
                made.withLock { made in
                    made += count
                    progress(min(made, total) / 2, total)
                }
            }
            return (snapshot.manifest.generation, jobs, claims, signatures)
        }
        var outputs: [Output] = []
        outputs.reserveCapacity(jobs.count)
        // A client's batch is charged whole or not at all.
        let size = max(Self.commitSize, claims.count)
        for start in stride(from: 0, to: jobs.count, by: size) {
            let range = start..<min(jobs.count, start + size)
            let finished = try Parallel.flatMap(count: range.count, size: 32) { [caller] offsets in
                try offsets.map { try Self.finish(jobs[start + $0], signatures: signatures[start + $0], as: caller) }
            }
            try commit(
                finished.map { $0.entry }, of: jobs[range].map(Petition.init), claims: claims, generation: generation)
            // Not a key path: in generic code, one is built anew on each call.
            outputs += finished.map { $0.output }
            progress?((jobs.count + outputs.count) / 2, jobs.count)
        }
        return outputs
    }

    /// For each job, the signatures of each part.
    private func signatures<Output>(
        for jobs: [SigningJob<Output>], in snapshot: Snapshot, made: @Sendable (Int) -> Void
    ) throws -> [[[Signature]]] {
        var groups: [(record: KeyRecord, requests: [DigestRequest])] = []
        var groupOfKey: [String: Int] = [:]
        let places = jobs.map { job in
            job.parts.map { part in
                let group = groupOfKey[part.record.account] ?? groups.count
                if group == groups.count {
                    groupOfKey[part.record.account] = group
                    groups.append((part.record, []))
                }
                defer { groups[group].requests += part.requests }
                return (
                    group: group,
                    range: groups[group].requests.count..<groups[group].requests.count + part.requests.count
                )
            }
        }
        let signed = try sign(groups, with: wallet.enclaveKey(for: snapshot), made: made)
        return places.map { $0.map { Array(signed[$0.group][$0.range]) } }
    }

    /// The only code that sees a key in the clear for signing.
    private func sign(
        _ groups: [(record: KeyRecord, requests: [DigestRequest])], with enclaveKey: UnlockedKey,
        made: @Sendable (Int) -> Void
    ) throws
        -> [[Signature]]
    {
        let walletID = wallet.authentication.walletID
        guard held != nil else {
            return try Parallel.map(groups, size: 8) { record, requests in
                requests.isEmpty
                    ? [] : try record.unwrap(with: enclaveKey, walletID: walletID).sign(requests, made: made)
            }
        }
        return try groups.map { record, requests in
            if requests.isEmpty { return [] }
            let secret = try held?[record.account] ?? record.unwrap(with: enclaveKey, walletID: walletID)
            held?[record.account] = secret
            return try secret.sign(requests, made: made)
        }
    }

    /// Verifies a job's signatures, which also proves that the unwrapped key was the recorded one, and assembles it.
    private static func finish<Output>(
        _ job: SigningJob<Output>, signatures: [[Signature]], as caller: Caller
    ) throws -> (output: Output, entry: JournalDraft) {
        for (part, signatures) in zip(job.parts, signatures) {
            _ = try Parallel.flatMap(count: part.requests.count, size: 64) { range -> [Never] in
                guard range.allSatisfy({ part.requests[$0].isAnswered(by: signatures[$0]) }) else {
                    throw CofferError(
                        .failed,
                        "a signature by the key \(part.record.key.reference) failed its verification, and was thrown away",
                        hint: "run `coffer verify`, and test this machine's memory")
                }
                return []
            }
        }
        let (output, hash) = try job.assemble(signatures)
        let details: JSON = ["hash": .string(hash), "intent": job.intent.signedJSON]
        return (
            output,
            JournalDraft(job.action, outcome: .signed, key: job.parts.first?.record.key, as: caller, details: details)
        )
    }
}
