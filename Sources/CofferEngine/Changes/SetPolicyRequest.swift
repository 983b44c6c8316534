import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

/// Puts a policy in force. What was spent stays counted.
package struct SetPolicyRequest: ChangeRequest {
    let policy: Policy

    package init(_ policy: Policy) {
        self.policy = policy
    }

    /// It holds the policy in force too, so an approval lapses if that changes first.
    package func grant(in context: RequestContext) throws -> JSON? {
        try rehearse(in: context)
        let before = try context.records.snapshot().manifest.policy.policy
        return JournalAction.policySet.granting(["before": before.json, "after": policy.json])
    }

    package func apply(in context: RequestContext) throws {
        let now = try rehearse(in: context)
        let (journal, document) = (context.journal, policy.json)
        var details: JSON = [
            "rules": .integer(policy.rules.count), "sha256": .string(SHA256.hash(document.bytes).description),
        ]
        try journal.recordBeginning(
            of: JournalDraft(JournalAction.policySet.beginning, by: context.principal, details: details))
        details["policy"] = document
        try journal.changeManifest { manifest in
            try context.requireAsApproved("before", manifest.policy.policy.json)
            try replacePolicy(of: &manifest, at: now, in: context)
            var draft = JournalDraft(.policySet, by: context.principal, details: details)
            // The tag keeps the entry in the store when the journal around it is archived.
            draft.tags = [TagSpace.policy.tag(UInt64(now).bigEndianBytes + UInt64(manifest.generation).bigEndianBytes)]
            return [draft]
        }
    }

    /// Throws what the change would meet, and returns the journal's clock.
    @discardableResult
    private func rehearse(in context: RequestContext) throws -> Int {
        let now = try locating("nothing was changed, since the journal cannot be read") {
            try context.journal.time().clock
        }
        try context.rehearse { try replacePolicy(of: &$0, at: now, in: context) }
        return now
    }

    private func replacePolicy(of manifest: inout Manifest, at now: Int, in context: RequestContext) throws {
        try manifest.requireEnoughApprovers(for: policy.rules)
        manifest.policy = manifest.policy.replaced(by: policy, in: manifest.generation + 1, at: now)
        try context.engine.limits.requireNoArchivedWindows(under: manifest.policy, now: now)
    }
}

/// A policy that was once set.
public struct PolicyVersion: Sendable {
    /// The entry that records it.
    public let entry: JournalEntry

    /// The policy in full; nil if it was set by a release that recorded only its hash.
    public func policy() throws -> Policy? {
        try entry.read { try $0["policy"].map(Policy.init(stored:)) }
    }
}

extension Engine {
    /// The policy that was in force when a journal entry was made.
    package func policy(atEntry sequence: Int) throws -> Policy {
        guard try sequence <= vault.journal.head().sequence,
            let version = try policyHistory().last(where: { $0.entry.head.sequence <= sequence })
        else {
            throw CofferError(
                .notFound, "the journal shows no policy at entry \(sequence)", advice: "\(.policyHistory)")
        }
        guard let policy = try version.policy() else {
            throw CofferError(
                .notFound, "entry \(version.entry.head.sequence) is from a release that recorded only a policy's hash",
                advice: "\(.policyHistory)")
        }
        return policy
    }

    /// Every policy that was set, oldest first.
    package func policyHistory() throws -> [PolicyVersion] {
        var query = JournalQuery()
        query.action = JournalAction.policySet.name
        var entries: [JournalEntry] = []
        try vault.journal.forEachEntry(matching: query) { entries.append($0) }
        let oldest = entries.first?.head.sequence ?? .max
        let archived = try vault.journal.reader.entries(in: .policy).filter {
            $0.action == query.action && $0.head.sequence < oldest
        }
        return (archived.sorted { $0.head.sequence < $1.head.sequence } + entries).map(PolicyVersion.init)
    }
}
