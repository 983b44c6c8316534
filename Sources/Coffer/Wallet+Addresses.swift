// An address is on record, durably, before a caller sees it.
extension Wallet {
    /// The address of a key, or of an hd key's child at `path`: by default, its first address.
    public func ethereumAddress(
        of reference: String, at path: DerivationPath? = nil, as principal: Principal = .operator
    )
        throws -> EthereumAddress
    {
        let request = EthereumAddressRequest(of: reference, from: path.map { .path($0) } ?? .first, count: 1)
        return try engine.list(request, as: principal)[0].address
    }

    /// The next unused addresses of an hd key, which no other call on any machine is given, and the first one's index.
    ///
    /// They follow the highest index that was ever recorded. A version that is disabled or rotated out gives none.
    public func nextEthereumAddresses(
        of reference: String, count: Int = 1, idempotencyKey: String? = nil, as principal: Principal = .operator
    ) throws -> (index: Int, addresses: [EthereumAddress]) {
        let listing = EthereumAddressRequest(of: reference, from: .next, count: count)
        return try perform(AddressesRequest(listing), once: idempotencyKey, as: principal)
    }

    /// The key and path that have an address on record, or nil if there are none.
    public func owner(of address: EthereumAddress, as principal: Principal = .operator) throws -> (
        key: Key, path: DerivationPath
    )? {
        try engine.perform(AddressOwnerRequest(address), as: principal)
    }

    /// The address at `index` of a branch: by default, its first.
    public func bitcoinAddress(
        on branch: BitcoinBranch, at index: Int? = nil, network: BitcoinNetwork = .mainnet,
        as principal: Principal = .operator
    ) throws -> BitcoinAddress {
        let request = BitcoinAddressRequest(
            on: branch, from: index.map { .namedIndex($0) } ?? .index(0), count: 1, network: network)
        return try engine.list(request, as: principal)[0].address
    }

    /// The next unused addresses of a branch and the index of the first, which no other call on any machine is given.
    ///
    /// They follow the highest index that was ever recorded. A version that is disabled or rotated out gives none.
    public func nextBitcoinAddresses(
        on branch: BitcoinBranch, count: Int = 1, network: BitcoinNetwork = .mainnet, idempotencyKey: String? = nil,
        as principal: Principal = .operator
    ) throws -> (index: Int, addresses: [BitcoinAddress]) {
        let listing = BitcoinAddressRequest(on: branch, from: .next, count: count, network: network)
        return try perform(AddressesRequest(listing), once: idempotencyKey, as: principal)
    }

    /// The descriptor that a branch is of, for a watch-only wallet. An account's has both of its branches.
    public func bitcoinDescriptor(of branch: BitcoinBranch, network: BitcoinNetwork = .mainnet) throws
        -> BitcoinDescriptor
    {
        try engine.descriptor(of: branch, network: network).descriptor
    }

    /// Vouches for a descriptor that holds a key of ours, such as a multisig. Its addresses can then be shown, and a
    /// PSBT that spends from it can have change go back to it. Returns the version of the key that it holds.
    ///
    /// A label never changes its meaning: another descriptor under the same label is `exists`. Xpubs with no steps after
    /// them are `badInput` unless `allowsSingleAddress`, since some wallets mean both branches by them.
    @discardableResult
    public func register(
        _ descriptor: BitcoinDescriptor, as label: String, for reference: String, allowsSingleAddress: Bool = false
    ) throws -> Key {
        let request = try RegisterDescriptorRequest(
            descriptor, as: label, for: reference, allowsSingleAddress: allowsSingleAddress)
        return try engine.perform(request, as: .operator)
    }
}
