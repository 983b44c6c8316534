// A change of a list reaches every process by its next request. Addresses may be of either chain, and are given as text.
extension Wallet {
    /// How many addresses each list has, by its name.
    public func addressLists() throws -> [String: Int] {
        try vault.records.snapshot().manifest.lists.mapValues(\.count)
    }

    /// The addresses of a list.
    public func addresses(inList name: String) throws -> [String] {
        try engine.addresses(inList: name).map(\.description)
    }

    /// Makes a list hold these addresses and no others. Setting a list that has some to none is `refused`.
    @discardableResult
    public func setAddressList(_ name: String, to addresses: [String]) throws -> AddressListSummary {
        try engine.perform(
            EditListRequest(ListEdit(setting: name, to: addresses.map(ListedAddress.init(parsing:)))), as: .operator)
    }

    /// Adds and removes addresses in one step, and makes the list if there is none. A client needs a rule that names it.
    @discardableResult
    public func editAddressList(
        _ name: String, add: [String] = [], remove: [String] = [], as principal: Principal = .operator
    )
        throws -> AddressListSummary
    {
        let (add, remove) = try (add.map(ListedAddress.init(parsing:)), remove.map(ListedAddress.init(parsing:)))
        return try engine.perform(PatchListRequest(name, add: add, remove: remove), as: principal)
    }

    /// Deletes a list. That is `refused` while the policy's `deny`, or a `notIn`, names it.
    public func deleteAddressList(_ name: String) throws {
        try engine.perform(DeleteListRequest(name: name), as: .operator)
    }
}
