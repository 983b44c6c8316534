import Coffer
import CofferService

extension Parameter {
    static let confirm: Parameter = .option("--confirm", "NAME", "The same name again")
}

extension Invocation {
    /// Returns the name of what is to be destroyed. Throws unless --confirm repeats that name.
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
        parameters: [.keyName] + Parameter.remote, example: "coffer key disable hot"
    ) { call in
        let (answer, versions) = try call.changeKey(.disableKey, call.value(.keyName))
        let disabled = answer["disabled"]?.array?.compactMap(\.string) ?? []
        call.output.print("Disabled \(disabled.listed().printable)", json: answer)
        let active = versions.filter { $0["state"] == "active" }
        if !active.isEmpty { call.output.remark("still active: \(active.map(\.keyReference).listed())") }
    }

    static let keyEnable: Command = Command(
        "key enable", summary: "Let a disabled key sign again", details: "NAME enables only the newest version.",
        parameters: [.keyName] + Parameter.remote, example: "coffer key enable hot"
    ) { call in
        let answer = try call.changeKey(.enableKey, call.value(.keyName)).answer
        call.output.print("Enabled \(answer.keyReference)", json: answer)
    }

    private static let noBackup: Parameter = .flag("--no-backup", "Delete it even if no backup holds it")

    static let keyDelete: Command = Command(
        "key delete", summary: "Delete a disabled key",
        details: "Deletes one version. Only a backup can bring it back, and with it whatever is sent to its addresses.",
        parameters: [.keyName, .confirm.required, noBackup] + Parameter.remote,
        example: "coffer key delete hot@1 --confirm hot@1"
    ) { call in
        let (answer, versions) = try call.changeKey(
            .deleteKey, call.confirmed(.keyName), withoutBackup: call.has(noBackup) ? true : nil)
        call.output.print("Deleted \(answer.keyReference)", json: answer)
        if let newest = versions.first, Int(newest.cell("version")) ?? 0 < Int(answer.cell("version")) ?? 0 {
            call.output.warn(
                "\"\(newest.cell("name"))\" now means the older \(newest.keyReference), which is \(newest.cell("state"))"
            )
        }
        if !call.has(noBackup) { call.output.remark("backups that were made while it existed still hold it") }
    }
}

extension Invocation {
    /// Changes a key's state. The versions of its name come newest first, and are empty if they cannot be read.
    fileprivate func changeKey(_ action: JSONChange.Action, _ reference: String, withoutBackup: JSON? = nil) throws -> (
        answer: JSON, versions: [JSON]
    ) {
        let name = try KeyReference(parsing: reference).name
        let answer = try change(action, .members(["key": .string(reference), "withoutBackup": withoutBackup]))
        let versions = try? self.answer(to: Report.keys(named: name)) {
            try $0.get("/v1/key-states", query: [("name", name)])
        }
        return (answer, versions?.array ?? [])
    }
}

extension JSON {
    fileprivate var keyReference: String { "\(cell("name"))@\(cell("version"))".printable }
}
