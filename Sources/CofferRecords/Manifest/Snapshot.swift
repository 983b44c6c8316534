import CofferSystem

/// The manifest as it stood when a request began: checked, and no older than any that this machine has seen.
package final class Snapshot: Sendable {
    package let manifest: Manifest
    let data: [UInt8]
    /// This machine's enclave key at that moment.
    package let enclaveKeyID: String
    /// In a client's view, its rules. A key that they do not name is not found in it.
    package let clientRules: ClientRules?
    private let rulesByClient: Lock<[String: ClientRules]>

    convenience init(manifest: Manifest, data: [UInt8], enclaveKeyID: String) {
        self.init(manifest, data, enclaveKeyID, clientRules: nil, among: Lock([:]))
    }

    private init(
        _ manifest: Manifest, _ data: [UInt8], _ enclaveKeyID: String, clientRules: ClientRules?,
        among rulesByClient: Lock<[String: ClientRules]>
    ) {
        (self.manifest, self.data, self.enclaveKeyID) = (manifest, data, enclaveKeyID)
        (self.clientRules, self.rulesByClient) = (clientRules, rulesByClient)
    }

    /// The principal's view. A client that the manifest does not list is refused.
    package func seen(by principal: Principal) throws -> Snapshot {
        guard let client = principal.client else { return whole }
        try principal.checkProof(in: manifest)
        let clientRules = try rulesByClient.withLock { rulesByClient in
            if let clientRules = rulesByClient[client] { return clientRules }
            let clientRules = try ClientRules(of: client, in: manifest)
            rulesByClient[client] = clientRules
            return clientRules
        }
        return Snapshot(manifest, data, enclaveKeyID, clientRules: clientRules, among: rulesByClient)
    }

    /// The operator's view.
    package var whole: Snapshot {
        clientRules == nil ? self : Snapshot(manifest, data, enclaveKeyID, clientRules: nil, among: rulesByClient)
    }

    package func shows(key name: String, version: Int) -> Bool {
        clientRules?.sees(key: name, version: version) ?? true
    }
}
