import CofferSystem

// An address is on record, durably, before a caller sees it. Addresses come from recorded xpubs, so that only a
// hardened path that is met for the first time unwraps a key.
extension Wallet {
    /// The address of a key, or of an hd key's child at `path`: by default, its first address.
    public func ethereumAddress(of reference: String, at path: DerivationPath? = nil, as caller: Caller = .operator)
        throws -> EthereumAddress
    {
        var addresses: [EthereumAddress] = []
        try forEachEthereumAddress(of: reference, from: path, count: 1, as: caller) { address, _ in
            addresses.append(address)
        }
        return addresses[0]
    }

    /// Hands over `count` addresses with their paths, counting up from the last step of `path`, in bounded memory.
    public func forEachEthereumAddress(
        of reference: String, from path: DerivationPath? = nil, count: Int, as caller: Caller = .operator,
        _ body: (EthereumAddress, DerivationPath) throws -> Void
    ) throws {
        let record = try toDerive(as: caller, key: \.key) { try self.record(of: reference, in: $0) }
        if record.key.kind == .single, path == nil, count == 1 { return try body(record.key.ethereumAddress, .root) }
        try recordEthereumAddresses(of: record, from: path ?? .firstEthereumAddress, isNamed: path != nil, count: count, as: caller) {
            batch in
            for (address, path) in batch { try body(address, path) }
        }
    }

    /// The next unused addresses of an hd key, which no other call on any machine is given, and the first one's index.
    ///
    /// They follow the highest index that was ever recorded. A version that is disabled or rotated out gives none.
    public func nextEthereumAddresses(of reference: String, count: Int = 1, as caller: Caller = .operator) throws -> (
        index: Int, addresses: [EthereumAddress]
    ) {
        let record = try toDerive(as: caller, isNext: true, key: \.key) { try self.record(of: reference, in: $0) }
        var addresses: [EthereumAddress] = []
        let index = try recordChildren(
            of: record, under: DerivationPath.firstEthereumAddress.parent, from: .next, count: count, as: caller
        ) {
            addresses += $0.map(\.address)
        }
        return (index, addresses)
    }

    /// The key and path that have an address on record, or nil if there are none.
    public func owner(of address: EthereumAddress, as caller: Caller = .operator) throws -> (
        key: Key, path: DerivationPath
    )? {
        try withSnapshot(as: caller) { try owners(ofAddress: AddressRecord.account(of: address), in: $0) }
            .first.map { ($0.record.key, $0.owner.path) }
    }

    typealias PlacedAddress = (address: EthereumAddress, path: DerivationPath)

    /// `isNamed` says that the caller asked for the addresses at this very path, and for nothing else.
    func recordEthereumAddresses(
        of record: KeyRecord, from first: DerivationPath, isNamed: Bool = false, count: Int, as caller: Caller = .operator,
        recorded: ([PlacedAddress]) throws -> Void
    ) throws {
        guard caller.client == nil || first.steps.last ?? .max < DerivationPath.hardened else {
            throw CofferError(
                .badInput, "a client's path must end in a step that is not hardened", hint: "ask by index")
        }
        guard let last = first.steps.last else {
            guard count == 1 else {
                throw CofferError(.badInput, "the path m has no step to count up from", hint: "give a longer path")
            }
            return try recordOwnKeys(of: record, at: [first], named: "m", from: 0, recorded: recorded)
        }
        guard last >= DerivationPath.hardened else {
            try recordChildren(
                of: record, under: first.parent, from: AddressStart(Int(last), isNamed: isNamed, by: caller), count: count, as: caller, recorded: recorded)
            return
        }
        let index = Int(last - DerivationPath.hardened)
        try Self.checkRange(from: index, count: count)
        for start in stride(from: index, to: index + count, by: Self.addressBatchSize) {
            let paths = (start..<min(index + count, start + Self.addressBatchSize)).map {
                first.parent.appending(UInt32($0) | DerivationPath.hardened)
            }
            try recordOwnKeys(of: record, at: paths, named: "\(first.parent)/*'", from: start, recorded: recorded)
        }
    }

    @discardableResult
    private func recordChildren(
        of record: KeyRecord, under parent: DerivationPath, from start: AddressStart, count: Int, as caller: Caller,
        recorded: ([PlacedAddress]) throws -> Void
    ) throws -> Int {
        let holder = Holder(record.key)
        let parentKey = try extendedKey(of: record, at: parent)
        let isStandard = parent == DerivationPath.firstEthereumAddress.parent
        return try recordAddresses(
            on: AddressBranch(holder: holder, name: "eth:\(parent)", firstUnused: isStandard ? 1 : 0), from: start,
            count: count, as: caller,
            derive: { Self.derived(try parentKey.childKey($0), at: parent.appending($0), of: holder) },
            recorded: recorded)
    }

    /// For paths that end in a hardened step, or have none: no parent's xpub gives their keys.
    private func recordOwnKeys(
        of record: KeyRecord, at paths: [DerivationPath], named name: String, from start: Int,
        recorded: ([PlacedAddress]) throws -> Void
    ) throws {
        let holder = Holder(record.key)
        let keys = try extendedKeys(of: record, at: paths)
        try recordAddresses(
            on: AddressBranch(holder: holder, name: "eth:\(name)"), from: .index(start), count: paths.count,
            derive: { index in
                let path = paths[Int(index) - start]
                guard let key = keys[path] else { throw CofferError.noChild(index) }
                return Self.derived(key.publicKey, at: path, of: holder)
            }, recorded: recorded)
    }

    private static func derived(_ publicKey: PublicKey, at path: DerivationPath, of holder: Holder)
        -> DerivedAddress<PlacedAddress>
    {
        let address = EthereumAddress(publicKey)
        return DerivedAddress(
            (address, path), account: AddressRecord.account(of: address),
            owner: AddressOwner(holder: holder, path: path, publicKey: publicKey))
    }
}
