// What holds a client back when it asks for addresses.
extension Wallet {
    /// How far past a branch's next unused index a client may ask. With one request it could otherwise use up the
    /// branch, or widen the window in which an output counts as change beyond what any wallet would search.
    package static let clientIndexReach: Int = 10_000

    /// Finds what a caller asks addresses of, and refuses a client that no rule allows those of its key. The next
    /// unused ones, `isNext`, come only from a key's newest version, and only while it is active.
    func toDerive<Found>(as caller: Caller, isNext: Bool = false, key keyOf: (Found) -> Key, _ find: (Snapshot) throws -> Found) throws
        -> Found
    {
        var asked: Key?
        func findAllowed() throws -> Found {
            try withSnapshot(as: caller) { snapshot in
                let found = try find(snapshot)
                let key = keyOf(found)
                asked = key
                _ = try snapshot.authority?.rule(allowing: .deriveAddresses, key: key.name, version: key.version)
                if isNext || caller.client != nil { try snapshot.manifest.requireActive(key) }
                if isNext { try snapshot.manifest.requireNewest(key) }
                return found
            }
        }
        guard caller.client != nil else { return try findAllowed() }
        return try Pipeline(self, as: caller).journallingRefusal(of: .deriveAddresses, key: asked, findAllowed)
    }

    /// Runs `record`. A client's request is first held within its reach, and is journalled.
    func admittingAddresses<Address>(
        on branch: AddressBranch, from index: Int?, count: Int, as caller: Caller,
        _ record: () throws -> (first: Int, addresses: [Address])
    ) throws -> (first: Int, addresses: [Address]) {
        guard caller.client != nil else { return try record() }
        func draft(_ outcome: JournalEntry.Outcome, _ details: JSON) -> JournalDraft {
            var details = details
            (details["branch"], details["count"]) = (.string(branch.name), .integer(count))
            return JournalDraft(
                .deriveAddresses, outcome: outcome, keyName: branch.holder.keyName, version: branch.holder.key?.version,
                as: caller, details: details)
        }
        let next = try nextUnusedIndices(on: [branch])[0]
        let last = (index ?? next) + count - 1
        let recorded: (first: Int, addresses: [Address])
        do {
            guard last <= next + Self.clientIndexReach else {
                throw CofferError(
                    .refused, "index \(last) is more than \(Self.clientIndexReach) past the next unused, \(next)",
                    hint: "leave out the index, or ask for fewer addresses")
            }
            recorded = try record()
        } catch let error as CofferError where error.code == .refused {
            try self.journal([draft(.refused, ["reason": .string(error.message)])])
            throw error
        }
        let range: JSON? = recorded.first + count > branch.firstUnused ? .string(branch.account) : nil
        try journalChange([draft(.done, .members(["index": .integer(recorded.first), "range": range]))])
        return recorded
    }
}
