// Every address is recorded before it is returned: the records tell how far out change may lie, and which addresses
// a policy means by a key or a descriptor.
extension Wallet {
    /// The address at `index` of a branch: by default, its first.
    public func bitcoinAddress(
        on branch: BitcoinBranch, at index: Int? = nil, network: BitcoinNetwork = .mainnet, as caller: Caller = .operator
    ) throws
        -> BitcoinAddress
    {
        var addresses: [BitcoinAddress] = []
        try forEachBitcoinAddress(on: branch, from: index, count: 1, network: network, as: caller) { address, _ in
            addresses.append(address)
        }
        return addresses[0]
    }

    /// Hands over `count` addresses from `index` on, each with the path of our key in it, in bounded memory.
    public func forEachBitcoinAddress(
        on branch: BitcoinBranch, from index: Int? = nil, count: Int, network: BitcoinNetwork = .mainnet,
        as caller: Caller = .operator,
        _ body: (BitcoinAddress, DerivationPath) throws -> Void
    ) throws {
        let branch = try toDerive(as: caller, key: \.record.key) { try resolve(branch, network: network, in: $0) }
        try branch.check(index: index ?? 0, count: count)
        let start = AddressStart(index ?? 0, isNamed: index != nil, by: caller)
        try recordAddresses(on: branch, from: start, count: count, as: caller, body)
    }

    /// The next unused addresses of a branch and the index of the first, which no other call on any machine is given.
    ///
    /// They follow the highest index that was ever recorded. A version that is disabled or rotated out gives none.
    public func nextBitcoinAddresses(
        on branch: BitcoinBranch, count: Int = 1, network: BitcoinNetwork = .mainnet, as caller: Caller = .operator
    )
        throws -> (index: Int, addresses: [BitcoinAddress])
    {
        let branch = try toDerive(as: caller, isNext: true, key: \.record.key) { try resolve(branch, network: network, in: $0) }
        guard branch.descriptor.isRanged else {
            throw CofferError(
                .badInput, "there is only one such address, so no next one", hint: "ask for index 0, or use an hd key")
        }
        var addresses: [BitcoinAddress] = []
        let index = try recordAddresses(on: branch, from: .next, count: count, as: caller) { address, _ in
            addresses.append(address)
        }
        return (index, addresses)
    }

    /// As `bitcoinAddress`, for an index that another program chose, which says nothing of where the branch has got to.
    func recordBitcoinAddress(on branch: BitcoinBranch, at index: Int, network: BitcoinNetwork) throws -> BitcoinAddress {
        let branch = try withSnapshot { try resolve(branch, network: network, in: $0) }
        let step = try branch.check(index: index)
        try recordAddresses(on: branch, from: .index(index), count: 1, as: .operator) { _, _ in }
        return try branch.address(at: step)
    }

    /// The descriptor that a branch is of, for a watch-only wallet. An account's has both of its branches.
    public func bitcoinDescriptor(of branch: BitcoinBranch, network: BitcoinNetwork = .mainnet) throws
        -> BitcoinDescriptor
    {
        let branch = try withSnapshot { try resolve(branch, network: network, in: $0) }
        try recordAccounts(branch.unrecorded)
        return branch.descriptor
    }

    /// The key that signs for a branch.
    package func key(of branch: BitcoinBranch, network: BitcoinNetwork) throws -> Key {
        try withSnapshot { try resolve(branch, network: network, in: $0).record.key }
    }

    /// An hd key's xpub at `path`, after its origin, as a descriptor has it: `[fingerprint/path]xpub…`.
    public func bitcoinKeyExpression(of reference: String, at path: DerivationPath, network: BitcoinNetwork = .mainnet)
        throws -> String
    {
        let record = try withSnapshot { try self.record(of: reference, in: $0) }
        let xpub = try extendedKey(of: record, at: path).encoded(forTestNetwork: network.isTest)
        return "\(KeyOrigin(fingerprint: record.key.fingerprint, path: path))\(xpub)"
    }

    @discardableResult
    private func recordAddresses(
        on branch: ResolvedBranch, from start: AddressStart, count: Int, as caller: Caller,
        _ body: (BitcoinAddress, DerivationPath) throws -> Void
    ) throws -> Int {
        try recordAccounts(branch.unrecorded)
        return try recordAddresses(on: branch.range, from: start, count: count, as: caller) { index in
            let (address, path) = (try branch.address(at: index), branch.path(at: index))
            return DerivedAddress(
                (address, path), account: AddressRecord.account(ofBitcoinScript: address.script),
                owner: AddressOwner(holder: branch.range.holder, path: path, publicKey: nil))
        } recorded: { batch in
            try batch.forEach(body)
        }
    }
}
