import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem

/// What a user says to a request.
package enum Vote: String, Sendable, CaseIterable {
    case approve, reject

    /// What the signature is made for, so that neither kind can pass for the other, or for a signature of anything else.
    package var namespace: String { "coffer-\(rawValue)" }

    fileprivate var action: JournalAction { self == .approve ? .requestApprove : .requestReject }
}

/// Approves or rejects an open request by a user's signature over its statement, and gives the request.
///
/// A user hands in their own signature. The operator may hand in anyone's, since only the signature counts.
package struct VoteRequest: Request {
    /// The user has approved the request before.
    private struct Repeated: Error {}

    private let status: RequestStatusRequest
    private let vote: Vote
    private let signature: UserSignature

    package init(_ id: String, _ vote: Vote, signature: UserSignature) {
        (status, self.vote, self.signature) = (RequestStatusRequest(id), vote, signature)
    }

    package func perform(in context: RequestContext) throws -> RequestRecord {
        let principal = context.principal
        let manifest = try context.records.snapshot().overseen(by: principal, as: .approver).manifest
        let record = try status.perform(in: context)
        guard let approval = record.approval else { throw CofferError.notOpen(record.id, state: record.state) }
        let users = manifest.users.filter { principal.isOperator || $0.name == principal.user }
        let key: UserKey?
        do {
            key = try signature.key(
                among: users.flatMap(\.keys), signing: Array(approval.statement.utf8), namespace: vote.namespace)
        } catch let error as CofferError where error.code == .refused {
            throw refusal(error.message, hint: error.hint, by: principal)
        }
        guard let key, let user = users.first(where: { $0.keys.contains(key) }) else {
            let holder = principal.user.map { "\"\($0)\"" } ?? "any user"
            throw refusal(
                "no key of \(holder) has signed this request's statement for \(vote.namespace)",
                hint: "sign the statement's exact bytes, with a key that was added with the user", by: principal)
        }
        let details: JSON = [
            "approver": .string(user.name), "userKey": key.json, "namespace": .string(vote.namespace),
            "statement": .string(approval.statement), "signature": signature.json,
        ]
        let count = UnderLock { drafts, commit in
            let ballot = Ballot(
                user: user.name, generation: user.generation, key: key.fingerprint, signature: signature.json,
                clock: commit.time.clock, time: WallClock.timestamp(commit.time.wall))
            guard
                var request = try commit.openRequests(matching: approval.fingerprint).first(where: {
                    $0.record.id == record.id
                })
            else { throw CofferError.notOpen(record.id, state: record.state) }
            try self.count(ballot, for: &request, in: &drafts[0], commit: commit, by: principal)
        }
        let draft = JournalDraft(vote.action, keyName: record.key, by: principal, details: details)
        let preconditions = [count] + signature.preconditions(for: key)
        do { try context.journal.append(AppendRequest([draft], preconditions: preconditions)) } catch is Repeated {}
        return try status.perform(in: context)
    }

    private func count(
        _ ballot: Ballot, for request: inout OpenRequest, in draft: inout JournalDraft, commit: JournalCommit,
        by principal: Principal
    ) throws {
        guard try ballot.voter(in: commit.snapshot().manifest).map(request.approval.admits) == true else {
            throw refusal(
                "\"\(ballot.user)\" is not among those who may \(vote.rawValue) this request",
                hint: "ask one of the request's approvers", by: principal)
        }
        switch vote {
        case .approve:
            guard !request.approval.approvals.contains(where: { $0.user == ballot.user }) else { throw Repeated() }
            request.approval.approvals.append(ballot)
            try request.write(to: &draft, in: commit)
        case .reject:
            // One rejection ends a request, so without this nobody could be removed against their will.
            guard request.approval.terms["payload"] != RemoveUserRequest(name: ballot.user).terms else {
                throw refusal("nobody can reject their own removal", hint: "ask another admin", by: principal)
            }
            request.approval.rejection = ballot
            try request.close(as: .rejected, in: &draft, commit: commit)
        }
    }

    private func refusal(_ reason: String, hint: String, by principal: Principal) -> JournalledRefusal {
        let details: JSON = ["request": .string(status.id), "reason": .string(reason)]
        return JournalledRefusal(
            CofferError(.refused, reason, hint: hint),
            entry: JournalDraft(vote.action, outcome: .refused, key: nil, by: principal, details: details))
    }
}

extension CofferError {
    package static func notOpen(_ id: String, state: RequestState) -> CofferError {
        CofferError(
            .exists, "the request \(id) \(state.isOpen ? "has just been closed" : "is \(state.rawValue)")",
            hint: "only one that is waiting or approved can be approved or rejected")
    }
}
