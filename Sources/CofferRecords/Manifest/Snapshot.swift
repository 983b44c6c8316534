import CofferEncoding
import CofferSystem

/// The manifest as it stood when a request began: checked, and no older than any that this machine has seen.
package final class Snapshot: Sendable {
    package let manifest: Manifest
    let data: [UInt8]
    /// This machine's enclave key at that moment.
    package let enclaveKeyID: String
    /// The client's rules, if this is a client's view, and otherwise nil. A client's view shows only the keys that its
    /// rules name.
    package let clientRules: ClientRules?
    private let derived: Lock<Derived>

    /// What is worked out from the manifest when it is first needed. All views share it.
    private struct Derived {
        var rulesByClient: [String: ClientRules] = [:]
        var credentials: CredentialIndex?
    }

    convenience init(manifest: Manifest, data: [UInt8], enclaveKeyID: String) {
        self.init(manifest, data, enclaveKeyID, clientRules: nil, sharing: Lock(Derived()))
    }

    private init(
        _ manifest: Manifest, _ data: [UInt8], _ enclaveKeyID: String, clientRules: ClientRules?,
        sharing derived: Lock<Derived>
    ) {
        (self.manifest, self.data, self.enclaveKeyID) = (manifest, data, enclaveKeyID)
        (self.clientRules, self.derived) = (clientRules, derived)
    }

    package var credentials: CredentialIndex {
        derived.withLock { derived in
            let credentials = derived.credentials ?? CredentialIndex(manifest)
            derived.credentials = credentials
            return credentials
        }
    }

    /// The view in which a principal uses keys. A client that the manifest does not list is refused, and so is any user.
    package func seen(by principal: Principal) throws -> Snapshot {
        if principal.isOperator { return whole }
        guard let client = principal.client else {
            throw CofferError(.refused, "a user's token gets no signature, key or address", hint: "use a client's")
        }
        let clientRules = try derived.withLock { derived in
            if let clientRules = derived.rulesByClient[client] { return clientRules }
            let clientRules = try ClientRules(of: client, in: manifest)
            derived.rulesByClient[client] = clientRules
            return clientRules
        }
        try principal.checkProof(in: self)
        return Snapshot(manifest, data, enclaveKeyID, clientRules: clientRules, sharing: derived)
    }

    /// The whole view, for the operator or for a user who has at least `role`. Anyone else is refused.
    @discardableResult
    package func overseen(by principal: Principal, as role: User.Role = .viewer) throws -> Snapshot {
        if principal.isOperator { return whole }
        guard principal.user.flatMap(manifest.user(named:))?.role.includes(role) == true else {
            throw CofferError.needsRole(role)
        }
        try principal.checkProof(in: self)
        return whole
    }

    /// The operator's view.
    package var whole: Snapshot {
        clientRules == nil ? self : Snapshot(manifest, data, enclaveKeyID, clientRules: nil, sharing: derived)
    }

    /// In a client's view, refuses while the wallet is frozen. The operator can still move funds to safety.
    package func requireNotFrozen() throws {
        if clientRules != nil { try manifest.requireNotFrozen() }
    }

    package func shows(key name: String, version: Int) -> Bool {
        clientRules?.sees(key: name, version: version) ?? true
    }
}
