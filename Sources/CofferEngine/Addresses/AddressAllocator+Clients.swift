import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

// What holds a client back when it asks for addresses.
extension AddressAllocator {
    /// Finds what a principal asks addresses of, and refuses a client that no rule allows those of its key. The next
    /// unused ones, `isNext`, come only from a key's newest version, and only while it is active.
    func findAllowed<Found>(isNext: Bool, isNamed: Bool, key keyOf: (Found) -> Key, _ find: (Snapshot) throws -> Found)
        throws -> Found
    {
        var asked: Key?
        func allowed() throws -> Found {
            try vault.records.withSnapshot(as: principal) { snapshot in
                try snapshot.requireNotFrozen()
                let found = try find(snapshot)
                let key = keyOf(found)
                asked = key
                _ = try snapshot.clientRules?.rule(allowing: .deriveAddresses, key: key.name, version: key.version)
                // A disabled key may have leaked, so only the operator gets an address of it, and only by its place.
                if !isNamed || !principal.isOperator { try snapshot.manifest.requireActive(key) }
                if isNext { try snapshot.manifest.requireNewest(key) }
                return found
            }
        }
        guard !principal.isOperator else { return try allowed() }
        return try RequestOperation.refusing(RequestOperation(.deriveAddresses, key: asked), principal, allowed)
    }

    /// Runs `record`. A client's request is first held within its reach, and is journalled.
    func admitting<Address>(
        on branch: AddressBranch, from index: Int?, count: Int, _ record: () throws -> [GivenAddress<Address>]
    ) throws -> [GivenAddress<Address>] {
        guard !principal.isOperator else { return try record() }
        try vault.records.requireRoomForClients()
        func draft(_ outcome: JournalEntry.Outcome, _ details: JSON) -> JournalDraft {
            var details = details
            (details["branch"], details["count"]) = (.string(branch.name), .integer(count))
            return JournalDraft(
                .deriveAddresses, outcome: outcome, keyName: branch.holder.keyName, version: branch.holder.key?.version,
                by: principal, details: details)
        }
        let next = try vault.records.withSnapshot { try position(on: branch, in: $0).position.end }
        let last = (index ?? next) + count - 1
        let recorded: [GivenAddress<Address>]
        do {
            guard last <= next + AddressLimits.clientReach else {
                throw CofferError(
                    .refused, "index \(last) is more than \(AddressLimits.clientReach) past the next unused, \(next)",
                    hint: "leave out the index, or ask for fewer addresses")
            }
            recorded = try record()
        } catch let error as CofferError where error.code == .refused {
            throw JournalledRefusal(error, entry: draft(.refused, ["reason": .string(error.message)]))
        }
        let range: JSON? = recorded[0].index + count > branch.firstUnused ? .string(branch.account) : nil
        try vault.journal.recordChange([draft(.done, .members(["index": .integer(recorded[0].index), "range": range]))])
        return recorded
    }
}
