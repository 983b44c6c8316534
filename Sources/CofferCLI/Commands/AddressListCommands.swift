import Coffer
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
        parameters: [list, addresses], example: "coffer address-list set customers customers.csv"
    ) { call in try editList(call) { try ListEdit(setting: $0, to: $1) } }

    static let addressListAdd: Command = Command(
        "address-list add", summary: "Add addresses to a list, making it if need be", details: fileDetails,
        parameters: [list, addresses], example: "coffer address-list add customers new.txt"
    ) { call in try editList(call) { try ListEdit($0, add: $1, remove: []) } }

    static let addressListRemove: Command = Command(
        "address-list remove", summary: "Remove addresses from a list", details: fileDetails,
        parameters: [list, addresses], example: "coffer address-list remove customers closed.txt"
    ) { call in try editList(call) { try ListEdit($0, add: [], remove: $1) } }

    static let addressListShow: Command = Command(
        "address-list show", summary: "Print a list's addresses, or all lists with their sizes",
        parameters: [list.optional], example: "coffer address-list show customers"
    ) { call in
        let wallet = try call.wallet()
        guard let name = call[list] else {
            let count = try call.output.list(["NAME", "ADDRESSES"]) { listing in
                for (name, count) in try wallet.addressLists().sorted(by: { $0.key < $1.key }) {
                    try listing.add([name, String(count)], json: ["name": .string(name), "count": .integer(count)])
                }
            }
            if count == 0 { call.output.remark("there are no address lists") }
            return
        }
        let addresses = try wallet.engine.addresses(inList: name)
        try call.output.list { listing in
            for address in addresses { try listing.add(line: address.description, json: .string(address.description)) }
        }
    }

    static let addressListDelete: Command = Command(
        "address-list delete", summary: "Delete an address list",
        details:
            "A rule that names it then admits nobody by it. A list in the policy's deny, or in a notIn, cannot be deleted.",
        parameters: [list], example: "coffer address-list delete customers"
    ) { call in
        let name = try call.value(list)
        try call.wallet().deleteAddressList(name)
        call.output.print("Deleted \(name)", json: ["name": .string(name), "deleted": true])
    }

    private static func editList(_ call: Invocation, _ makeEdit: (String, [ListedAddress]) throws -> ListEdit) throws {
        let edit = try makeEdit(checkedName(call.value(list), of: "list"), AddressFile(reading: call.input()).addresses)
        let summary = try call.wallet().engine.perform(EditListRequest(edit), as: .operator)
        call.output.print(
            "The list \(summary.name) has \(summary.count.counted("address", "addresses")): \(summary.added) added, \(summary.removed) removed",
            json: summary.json)
    }
}
