import Coffer
import CofferService
import CofferSystem

extension Command {
    private static let list: Parameter = .argument("NAME", "The list, which a policy names as list:NAME")
    private static let addresses: Parameter = .input("The addresses")
    private static let fileDetails: String = """
        The file has one address on each line, or is a table with a column named address. Addresses may be of either \
        chain. One bad line rejects the whole file. The change reaches every running service by its next request.
        """

    static let addressListSet: Command = Command(
        "address-list set", summary: "Make an address list, or replace all that it holds", details: fileDetails,
        parameters: [list, addresses] + Parameter.remote, example: "coffer address-list set customers customers.csv"
    ) { call in try editList(call) { try ListEdit(setting: $0, to: $1) } }

    static let addressListAdd: Command = Command(
        "address-list add", summary: "Add addresses to a list, making it if need be", details: fileDetails,
        parameters: [list, addresses] + Parameter.remote, example: "coffer address-list add customers new.txt"
    ) { call in try editList(call) { try ListEdit($0, add: $1, remove: []) } }

    static let addressListRemove: Command = Command(
        "address-list remove", summary: "Remove addresses from a list", details: fileDetails,
        parameters: [list, addresses] + Parameter.remote, example: "coffer address-list remove customers closed.txt"
    ) { call in try editList(call) { try ListEdit($0, add: [], remove: $1) } }

    static let addressListShow: Command = Command(
        "address-list show", summary: "Print a list's addresses, or all lists with their sizes",
        parameters: [list.optional] + Parameter.remote, example: "coffer address-list show customers"
    ) { call in
        guard let name = try call[list].map({ try checkedName($0, of: "list") }) else {
            let lists = try call.answer(to: Report.lists) { try $0.get("/v1/address-lists") }
            let count = try call.output.list(["NAME", "ADDRESSES"], of: lists) { ["name", "count"].map($0.cell) }
            if count == 0 { call.output.remark("there are no address lists") }
            return
        }
        // On the wallet's machine a long list is printed as it is read.
        let addresses =
            try call.service().map { service in
                AnySequence(
                    try service.get("/v1/address-lists/\(RemoteService.escaped(name))").array?.compactMap(
                        \.string?.printable) ?? [])
            } ?? AnySequence(call.wallet().engine.addresses(inList: name).lazy.map(\.description))
        try call.output.list { listing in
            for address in addresses { try listing.add(line: address, json: .string(address)) }
        }
    }

    static let addressListDelete: Command = Command(
        "address-list delete", summary: "Delete an address list",
        details:
            "A rule that names it then admits nobody by it. A list in the policy's deny, or in a notIn, cannot be deleted.",
        parameters: [list] + Parameter.remote, example: "coffer address-list delete customers"
    ) { call in
        let name = try call.value(list)
        let answer = try call.change(.deleteList, ["name": .string(name)])
        call.output.print("Deleted \(name)", json: answer)
    }

    private static func editList(_ call: Invocation, _ makeEdit: (String, [ListedAddress]) throws -> ListEdit) throws {
        let edit = try makeEdit(checkedName(call.value(list), of: "list"), AddressFile(reading: call.input()).addresses)
        let summary =
            try call.service()?.post("/v1/changes", edit.change.json)
            ?? call.wallet().engine.perform(EditListRequest(edit), as: .operator).json
        let size = Int(summary.cell("count")) ?? 0
        let text =
            "The list \(summary.cell("name")) has \(size.counted("address", "addresses")): "
            + "\(summary.cell("added")) added, \(summary.cell("removed")) removed"
        call.output.print(text.printable, json: summary)
    }
}
