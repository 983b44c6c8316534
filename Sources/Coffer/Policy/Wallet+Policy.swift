extension Wallet {
    /// The policy in force.
    public func policy() throws -> Policy { try snapshot().manifest.policy.policy }

    /// Puts a policy in force, in every process from its next request.
    ///
    /// What was spent is not reset. It stays with the rule's name, and a rule with a new name takes over that of the
    /// rules of its kind and asset that are gone.
    public func setPolicy(_ policy: Policy) throws {
        let details: JSON = [
            "rules": .integer(policy.rules.count), "sha256": .string(SHA256.hash(policy.json.bytes).description),
        ]
        try grant(.policySet, details: details) {
            $0.policy = $0.policy.replaced(by: policy, in: $0.generation + 1)
        }
    }

    /// What the wallet has an address on record for, whoever asks. A disabled key is left out: it may have leaked.
    func holders(of destination: Destination, in snapshot: Snapshot) throws -> [AddressHolder] {
        let account =
            switch destination {
            case .ethereum(let address): AddressRecord.account(of: address)
            case .bitcoin(let script): AddressRecord.account(ofBitcoinScript: script)
            }
        // No address has a script that is longer than an item's name can be.
        guard account.utf8.count <= 128 else { return [] }
        return try (read(AddressRecord.self, account).value?.owners ?? []).compactMap { owner in
            if let label = owner.holder.descriptorLabel { return .descriptor(label: label) }
            guard let key = try record(heldBy: owner.holder, in: snapshot.whole)?.key, key.state == .active else {
                return nil
            }
            return .key(name: key.name, version: key.version, coinType: owner.path.coinType)
        }
    }

}

extension Authority {
    /// The rule that lets the client make this key. No rule lets it make one that can leave the wallet.
    func rule(allowing draft: KeyDraft) throws -> String {
        let rule = try rule(allowing: .createKey, key: draft.name, version: nil)
        guard !draft.isExportable else {
            throw CofferError(.refused, "a client cannot make an exportable key", hint: "ask the operator to make it")
        }
        return rule
    }
}
