import CofferEncoding
import CofferJournal
import CofferRecords

extension RequestContext {
    /// Throws unless the principal may make a change now. `grant` gives what it would grant, or nil for nothing.
    func authorizeChange(granting grant: () throws -> JSON?) throws {
        try records.snapshot().overseen(by: principal, as: .admin)
        guard !principal.isOperator, try grant() != nil else { return }
        throw CofferError(.refused, "a token alone grants nothing", hint: "ask the operator")
    }

    /// Throws what `change` would throw on the manifest as it is now, so that nobody is asked to approve it in vain.
    func rehearse(_ change: (inout Manifest) throws -> Void) throws {
        var manifest = try records.snapshot().manifest
        try change(&manifest)
    }
}

extension Manifest {
    /// Throws if the quorum asks for more signatures than the users can give.
    func requireEnoughApprovers(ofRules: Bool = true) throws {
        let admins = users.count { $0.canSign(as: .admin) }
        guard admins >= quorum else {
            throw CofferError(
                .badInput, "a quorum of \(quorum) cannot be met by \(admins.counted("admin")) with a key",
                hint: "add admins with keys first, or lower the quorum")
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
