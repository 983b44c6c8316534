import Coffer

extension Parameter {
    static let confirm: Parameter = .option("--confirm", "NAME", "The same name again")
}

extension Invocation {
    /// The name of what is to be destroyed, if --confirm repeats it.
    func confirmed(_ parameter: Parameter) throws -> String {
        let name = try value(parameter)
        guard try value(.confirm) == name else {
            throw CofferError(.refused, "--confirm does not repeat \(name.quoted)", hint: "give the same name twice")
        }
        return name
    }
}

extension Command {
    static let keyDisable: Command = Command(
        "key disable", summary: "Stop a key from signing",
        details: "NAME stops every version, and NAME@VERSION one. It holds in every process, from its next request.",
        parameters: [.keyName], example: "coffer key disable hot"
    ) { call in
        let wallet = try call.wallet()
        let references = try wallet.engine.perform(KeyStateRequest.disable(call.value(.keyName)), as: .operator)
        let reference = references[0]
        var result = try json(of: reference, state: "disabled", in: wallet)
        result["disabled"] = .strings(references)
        call.output.print("Disabled \(references.listed())", json: result)
        let active = ((try? wallet.versions(of: reference)) ?? []).filter { $0.state == .active }
        if !active.isEmpty { call.output.remark("still active: \(active.map(\.reference).listed())") }
    }

    static let keyEnable: Command = Command(
        "key enable", summary: "Let a disabled key sign again",
        details: "NAME enables only the newest version.", parameters: [.keyName], example: "coffer key enable hot"
    ) { call in
        let wallet = try call.wallet()
        let reference = try wallet.enableKey(call.value(.keyName))
        try call.output.print("Enabled \(reference)", json: json(of: reference, state: "active", in: wallet))
    }

    private static let noBackup: Parameter = .flag("--no-backup", "Delete it even if no backup holds it")

    static let keyDelete: Command = Command(
        "key delete", summary: "Delete a disabled key",
        details: "Deletes one version. Only a backup can bring it back, and with it whatever is sent to its addresses.",
        parameters: [.keyName, .confirm.required, noBackup], example: "coffer key delete hot@1 --confirm hot@1"
    ) { call in
        let name = try call.confirmed(.keyName)
        let wallet = try call.wallet()
        let reference = try wallet.deleteKey(name, withoutBackup: call.has(noBackup))
        try call.output.print("Deleted \(reference)", json: json(of: reference, state: "deleted", in: wallet))
        if let newest = try? wallet.key(KeyReference(parsing: name).name),
            newest.version < (try KeyReference(parsing: reference).version ?? 0)
        {
            call.output.warn("\"\(newest.name)\" now means the older \(newest.reference), which is \(newest.state)")
        }
        if !call.has(noBackup) { call.output.remark("backups that were made while it existed still hold it") }
    }

    /// The whole key, or what is known without its item, which may be deleted or damaged.
    private static func json(of reference: String, state: String, in wallet: Wallet) throws -> JSON {
        if let key = try? wallet.key(reference) { return key.json }
        let parsed = try KeyReference(parsing: reference)
        return .members([
            "name": .string(parsed.name), "version": parsed.version.map(JSON.integer), "state": .string(state),
        ])
    }
}
