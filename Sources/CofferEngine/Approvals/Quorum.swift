import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

extension RequestContext {
    /// Throws unless the principal may make a change now. `grant` gives what it would grant, or nil for nothing.
    ///
    /// Whatever grants takes the approval of the quorum of admins. Only the operator of a wallet that has none is spared.
    func authorizeChange(granting grant: () throws -> JSON?) throws {
        let manifest = try records.snapshot().overseen(by: principal, as: .admin).manifest
        approvedTerms = nil
        guard !principal.isOperator || manifest.quorum > 0, let terms = try grant() else { return }
        try useApproval(of: terms) { [principal] snapshot in
            try snapshot.overseen(by: principal, as: .admin)
            return ApprovalClaim.Demand(needs: [Need(quorumOf: snapshot.manifest)])
        }
        approvedTerms = terms
    }

    /// Throws unless what a change replaces is still what its approvers saw, as the term `name`. Call it while editing
    /// the manifest, since another change may have come in after the approval was used.
    func requireAsApproved(_ name: String, _ present: @autoclosure () -> JSON?) throws {
        guard let approvedTerms, approvedTerms[name] != present() else { return }
        throw CofferError(
            .refused, "another change came first, so the approval of this one has lapsed",
            hint: "look at the wallet as it is now, and ask again")
    }

    /// Throws what `change` would throw on the manifest as it is now, so that nobody is asked to approve it in vain.
    func rehearse(_ change: (inout Manifest) throws -> Void) throws {
        var manifest = try records.snapshot().manifest
        try change(&manifest)
    }
}

extension Engine {
    /// Takes a change that is made straight on the vault through the quorum. Call it right before the change.
    ///
    /// `terms` is what `JournalAction.granting` gives, and must be the same when the change is asked for again.
    package func authorizeChange(_ terms: @autoclosure () throws -> JSON, as principal: Principal) throws {
        try RequestContext(self, for: principal).authorizeChange(granting: terms)
    }

    /// The way out of a lock-out. The recovery key opens every key anyway, so it needs nobody's approval.
    package func setQuorum(_ quorum: Int, by recoveryKey: RecoveryKey) throws {
        try vault.requireRecoveryKey(recoveryKey)
        let details: JSON = ["quorum": .integer(quorum), "recoveryKey": .string(recoveryKey.id)]
        try vault.journal.grant(.quorumSet, by: .operator, details: details, SetQuorumRequest(quorum).set)
    }
}

/// Sets how many admins must approve whatever grants. Zero leaves the operator free again.
package struct SetQuorumRequest: ChangeRequest {
    let quorum: Int

    package init(_ quorum: Int) {
        self.quorum = quorum
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        try context.rehearse(set)
        let before = try context.records.snapshot().manifest.quorum
        return JournalAction.quorumSet.granting(["quorum": .integer(quorum), "before": .integer(before)])
    }

    package func apply(in context: RequestContext) throws {
        try context.journal.grant(.quorumSet, by: context.principal, details: ["quorum": .integer(quorum)]) {
            manifest in
            try context.requireAsApproved("before", .integer(manifest.quorum))
            try set(in: &manifest)
        }
    }

    fileprivate func set(in manifest: inout Manifest) throws {
        guard quorum == 0 || quorum >= 2 else {
            throw CofferError(.badInput, "a quorum cannot be \(quorum)", hint: "give 2 or more, or 0 for none")
        }
        manifest.quorum = quorum
        try manifest.requireEnoughAdmins()
    }
}

extension Manifest {
    /// Throws if the quorum asks for more signatures than the admins can give.
    func requireEnoughAdmins() throws {
        let admins = users.count { $0.canSign(as: .admin) }
        guard admins >= quorum else {
            throw CofferError(
                .badInput, "a quorum of \(quorum) cannot be met by \(admins.counted("admin")) with a key",
                hint: "add admins with keys first, or lower the quorum")
        }
    }

    /// Throws if one of the rules asks for more approvals than the users whom it names can give.
    func requireEnoughApprovers(for rules: [Policy.Rule]) throws {
        for need in rules.compactMap(Need.init(of:)) {
            let approvers = users.count(where: need.admits)
            guard approvers < need.quorum else { continue }
            throw CofferError(
                .badInput,
                "the rule \"\(need.rule ?? "")\" has an \"approval\" with a quorum of \(need.quorum), which cannot be met: "
                    + "its \"by\" names \(approvers.counted("approver")) with a key",
                hint: "add the approvers with their keys first, or lower the rule's quorum")
        }
    }
}

extension JournalAction {
    /// The terms of a change of this kind, as `ChangeRequest.grant` gives them.
    package func granting(_ terms: JSON) -> JSON { .object([JSON.Member("action", .string(name))] + terms.memberList) }
}

extension CofferError {
    package static func adviceToApprove(_ id: String) -> Phrase { "\(.approveRequest, id), and then ask again" }
}
