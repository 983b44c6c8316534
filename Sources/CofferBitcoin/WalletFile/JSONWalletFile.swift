import CofferEncoding

/// The wallets that are handed over in JSON.
enum JSONWalletFile {
    /// The descriptor's text, and what the file was.
    static func read(_ json: JSON) throws -> (body: String, format: String?) {
        if json["extendedPublicKeys"] != nil {
            return (try caravan(JSONField(json).object()).body(), "Caravan's wallet")
        }
        if json["wallet_type"] != nil, json["keystore"] ?? json["x1/"] ?? json["x1"] ?? json["addresses"] != nil {
            return (try electrum(JSONField(json).object()), "an Electrum wallet")
        }
        if json["keystores"] != nil { throw UnreadWalletFile.sparrow }
        if json["descriptor"]?["variant"] != nil {
            throw UnreadWalletFile.error("Jade's registration", "have Jade export its multisig text file")
        }
        var found: [DescriptorScanner.Found] = []
        try collect(from: json, named: "", into: &found)
        guard !found.isEmpty else { throw UnreadWalletFile.error(forText: json.description) }
        let body = try DescriptorText.body(of: found)
        // Specter, and the wallets that write its format, give the account's xpubs or only the receive branch.
        guard json["descriptor"]?.string != nil, json["blockheight"] ?? json["devices"] != nil else {
            return (body, nil)
        }
        return (DescriptorText.withBothBranches(body), "Specter's wallet")
    }

    /// Gathers each string that is a descriptor, wherever it stands. That reads Core's `listdescriptors`, what is given to
    /// its `importdescriptors`, and the many exports that are a descriptor with a name.
    private static func collect(
        from json: JSON, named name: String, isChange: Bool = false, into found: inout [DescriptorScanner.Found]
    ) throws {
        switch json {
        case .string(let text):
            // A name or a label may have brackets too, but no keys.
            guard DescriptorScanner.hasKeyExpression(text.utf8) else { return }
            let descriptors = try DescriptorScanner.descriptors(in: text)
            guard !descriptors.isEmpty || !text.contains("(") else {
                throw JSONField(json, path: name).reject("is no whole descriptor", hint: "export the file again")
            }
            let isChange = isChange || ["change", "internal"].contains { name.lowercased().hasPrefix($0) }
            found += descriptors.map { .init(text: $0.text, isChange: isChange || $0.isChange) }
            guard found.count > DescriptorScanner.countLimit else { return }
            throw CofferError(.badInput, "there are too many descriptors", hint: "give one wallet's")
        case .array(let elements):
            // Core goes on listing the descriptors that a wallet has stopped using.
            let active = elements.filter { $0["active"] == true }
            for element in active.isEmpty ? elements : active {
                try collect(from: element, named: name, isChange: isChange, into: &found)
            }
        case .object(let members):
            let isChange = json["internal"] == true
            for member in members {
                try collect(from: member.value, named: member.name, isChange: isChange, into: &found)
            }
        default: break
        }
    }

    private static func caravan(_ fields: JSONFields) throws -> MultisigSetup {
        let quorum = try fields.required("quorum").object()
        let cosigners = try fields.required("extendedPublicKeys").map { entry in
            try cosigner(entry.object(), fingerprint: "xfp", path: "bip32Path")
        }
        return MultisigSetup(
            threshold: try count(quorum.required("requiredSigners")),
            total: try quorum["totalSigners"].map(count) ?? cosigners.count,
            wrapping: try fields.required("addressType").parsed(by: MultisigSetup.Wrapping.init(named:)),
            cosigners: cosigners)
    }

    /// A number of signers, which a web form may have saved as text.
    private static func count(_ field: JSONField) throws -> Int {
        guard let count = Int(field.value.string ?? field.value.description) else {
            throw field.reject("is not a number of signers", hint: "write a whole number, such as 2")
        }
        return count
    }

    private static func electrum(_ fields: JSONFields) throws -> String {
        func keystore(_ field: JSONField) throws -> MultisigSetup.Cosigner {
            try cosigner(field.object(), fingerprint: "root_fingerprint", path: "derivation")
        }
        let type = try fields.required("wallet_type").string()
        if type == "standard", case let account = try keystore(fields.required("keystore")),
            let addressType = BitcoinAddressType.allCases.first(where: { $0.slip132 == account.version })
        {
            return addressType.descriptor(of: account.expression)
        }
        let numbers = type.split(separator: "of").compactMap { Int($0) }
        guard numbers.count == 2, (1...ScriptTemplate.multisigKeyLimit).contains(numbers[1]) else {
            throw UnreadWalletFile.error("an Electrum wallet of the type \(type.quoted)", "give its descriptor")
        }
        let cosigners = try (1...numbers[1]).map { try keystore(fields["x\($0)"] ?? fields.required("x\($0)/")) }
        return try MultisigSetup(
            threshold: numbers[0], total: numbers[1], wrapping: MultisigSetup.Wrapping(cosigners[0].version) ?? .p2sh,
            cosigners: cosigners
        ).body()
    }

    private static func cosigner(_ fields: JSONFields, fingerprint: String, path: String) throws
        -> MultisigSetup.Cosigner
    {
        try fields.required("xpub").parsed {
            try MultisigSetup.Cosigner(
                xpub: $0, fingerprint: fields[fingerprint]?.value.string, path: fields[path]?.value.string)
        }
    }
}

extension BitcoinAddressType {
    /// The version that marks an account's key as this type's. Taproot has none.
    var slip132: SLIP132? {
        switch self {
        case .p2wpkh: .p2wpkh
        case .p2shP2WPKH: .p2shP2WPKH
        case .p2pkh: .plain
        case .p2tr: nil
        }
    }
}
