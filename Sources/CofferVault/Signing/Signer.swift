import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSecrets
import CofferSystem

/// Unwraps keys, signs with them, and wipes them. It is the only code that sees a key in the clear for signing.
package final class Signer {
    private let access: EnclaveAccess
    private let walletID: [UInt8]
    /// The keys that a session or a long batch keeps between its requests, and how many it may keep.
    private var held: [String: KeySecret] = [:]
    private var mostHeld: Int

    init(access: EnclaveAccess, walletID: [UInt8], holdingKeys: Int) {
        (self.access, self.walletID, mostHeld) = (access, walletID, holdingKeys)
    }

    /// Wipes the keys that were held.
    package func close() { (held, mostHeld) = ([:], 0) }

    /// Signs all the jobs, and unwraps each key once. `made` is told of signatures as they are made.
    @specialized(where Output == EthereumSignedTransaction)
    package func sign<Output>(_ jobs: [SigningJob<Output>], in snapshot: Snapshot, made: @Sendable (Int) -> Void) throws
        -> SignedJobs<Output>
    {
        var groups: [SigningJob<Output>.Part] = []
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
        let signed = try sign(groups, with: access.enclaveKey(for: snapshot), made: made)
        return SignedJobs(jobs: jobs, signatures: places.map { $0.map { Array(signed[$0.group][$0.range]) } })
    }

    private func sign(
        _ groups: [(record: KeyRecord, requests: [DigestRequest])], with enclaveKey: UnlockedKey,
        made: @Sendable (Int) -> Void
    ) throws -> [[Signature]] {
        let room = mostHeld - held.count
        let results = try Parallel.flatMap(count: groups.count, size: 8) { [walletID, held] range in
            try range.map { index -> (signatures: [Signature], kept: KeySecret?) in
                let (record, requests) = groups[index]
                if requests.isEmpty { return ([], nil) }
                let secret = try held[record.account] ?? record.unwrap(with: enclaveKey, walletID: walletID)
                return (try secret.sign(requests, made: made), index < room ? secret : nil)
            }
        }
        for (group, result) in zip(groups, results) {
            if let secret = result.kept { held[group.record.account] = secret }
        }
        return results.map { $0.signatures }
    }
}

/// Signatures that have been made. The only way to them is through verification and then a commit.
package struct SignedJobs<Output: Sendable>: Sendable {
    fileprivate let jobs: [SigningJob<Output>]
    /// For each job, the signatures of each part.
    fileprivate let signatures: [[[Signature]]]

    /// Verifies the signatures of some of the jobs, and gives their results with the entries that must be durable first.
    @specialized(where Output == EthereumSignedTransaction)
    package func verified(_ range: Range<Int>, for principal: Principal) throws -> Uncommitted<[Output]> {
        let finished = try Parallel.flatMap(count: range.count, size: 32) { offsets in
            try offsets.map { try finish(range.lowerBound + $0, for: principal) }
        }
        // These are no key paths because generic code builds one anew on each call.
        return Uncommitted(finished.map { $0.output }, entries: finished.map { $0.entry })
    }

    /// Verifying also proves that the key which was unwrapped is the recorded one.
    private func finish(_ index: Int, for principal: Principal) throws -> (output: Output, entry: JournalDraft) {
        let (job, signatures) = (jobs[index], signatures[index])
        for (part, signatures) in zip(job.parts, signatures) {
            _ = try Parallel.flatMap(count: part.requests.count, size: 64) { range -> [Never] in
                guard range.allSatisfy({ part.requests[$0].isAnswered(by: signatures[$0]) }) else {
                    throw CofferError(
                        .failed,
                        "a signature by the key \(part.record.key.reference) failed its verification, and was thrown away",
                        advice: "\(.verify), and test this machine's memory")
                }
                return []
            }
        }
        let (output, hash) = try job.assemble(signatures)
        let details = JSON.members(["hash": .string(hash), "intent": job.operation.intent?.signedJSON])
        return (
            output,
            JournalDraft(
                job.operation.action, outcome: .signed, key: job.operation.keys.first, by: principal, details: details)
        )
    }
}
