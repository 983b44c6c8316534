import CofferBitcoin
import CofferEncoding
import CofferRecords
import CofferVault

/// Asks for addresses of a Bitcoin branch.
package struct BitcoinAddressRequest: ListingRequest {
    let branch: BitcoinBranch
    let start: AddressStart
    let count: Int
    let network: BitcoinNetwork

    package init(on branch: BitcoinBranch, from start: AddressStart, count: Int, network: BitcoinNetwork) {
        (self.branch, self.start, self.count, self.network) = (branch, start, count, network)
    }

    package func forEach(in context: RequestContext, _ body: (GivenAddress<BitcoinAddress>) throws -> Void) throws {
        let branch = try context.addresses.findAllowed(
            isNext: start.index == nil, isNamed: start.isNamed, key: \.record.key
        ) {
            try context.vault.resolve(self.branch, network: network, in: $0)
        }
        if let index = start.index {
            try branch.check(index: index, count: count)
        } else if !branch.descriptor.isRanged {
            throw CofferError(
                .badInput, "there is only one such address, so no next one", hint: "ask for index 0, or use an hd key")
        }
        try context.vault.accounts.recordAccounts(branch.unrecorded)
        try context.addresses.allocate(
            on: branch.range, from: start, count: count,
            derive: { index in
                let address = try branch.address(at: index)
                return DerivedAddress(
                    address: address, account: AddressRecord.account(ofBitcoinScript: address.script),
                    owner: AddressOwner(holder: branch.range.holder, path: branch.path(at: index), publicKey: nil))
            }, body)
    }
}
