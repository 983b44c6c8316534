import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferRecords
import CofferVault

/// Asks for a key's Ethereum addresses.
package struct EthereumAddressRequest: ListingRequest {
    package enum Start: Equatable, Sendable {
        /// The key's own address, or an hd key's first.
        case first
        /// The next unused child of an hd key.
        case next
        /// This child, and those after it on the path's last step.
        case path(DerivationPath)
    }

    let reference: String
    let start: Start
    let count: Int

    package init(of reference: String, from start: Start, count: Int) {
        (self.reference, self.start, self.count) = (reference, start, count)
    }

    package func forEach(in context: RequestContext, _ body: (GivenAddress<EthereumAddress>) throws -> Void) throws {
        let (addresses, isNamed) = (context.addresses, start != .next && start != .first)
        let record = try addresses.findAllowed(isNext: start == .next, isNamed: isNamed, key: \.key) {
            try context.vault.catalog.record(of: reference, in: $0)
        }
        switch start {
        case .first where record.key.kind == .single && count == 1:
            try body(GivenAddress(address: record.key.ethereumAddress, index: 0, path: .root))
        case .first:
            try addresses.allocateEthereum(of: record, from: .firstEthereumAddress, isNamed: false, count: count, body)
        case .path(let path): try addresses.allocateEthereum(of: record, from: path, isNamed: true, count: count, body)
        case .next:
            try addresses.recordChildren(
                of: record, under: DerivationPath.firstEthereumAddress.parent, from: .next, count: count, body)
        }
    }
}

/// Finds the key and path that have an address on record, if there are any that the principal can see.
package struct AddressOwnerRequest: Request {
    let address: EthereumAddress

    package init(_ address: EthereumAddress) {
        self.address = address
    }

    package func perform(in context: RequestContext) throws -> (key: Key, path: DerivationPath)? {
        try context.records.withSnapshot(as: context.principal) {
            try context.vault.catalog.owners(ofAddress: AddressRecord.account(of: address), in: $0)
        }.first.map { ($0.record.key, $0.owner.path) }
    }
}

// Addresses are derived from recorded xpubs. A key is unwrapped only the first time that a hardened path is used.
extension AddressAllocator {
    /// Records `count` addresses, counting up from the last step of `first`. `isNamed` says that the caller chose this
    /// path: see `AddressStart.namedIndex`.
    func allocateEthereum(
        of record: KeyRecord, from first: DerivationPath, isNamed: Bool, count: Int,
        _ body: (GivenAddress<EthereumAddress>) throws -> Void
    ) throws {
        guard principal.isOperator || first.steps.last ?? .max < DerivationPath.hardened else {
            throw CofferError(
                .badInput, "a client's path must end in a step that is not hardened", hint: "ask by index")
        }
        guard let last = first.steps.last else {
            guard count == 1 else {
                throw CofferError(.badInput, "the path m has no step to count up from", hint: "give a longer path")
            }
            return try recordOwnKeys(of: record, at: [first], named: "m", from: 0, body)
        }
        guard last >= DerivationPath.hardened else {
            try recordChildren(
                of: record, under: first.parent, from: isNamed ? .namedIndex(Int(last)) : .index(Int(last)),
                count: count, body)
            return
        }
        let index = Int(last - DerivationPath.hardened)
        try Self.checkRange(from: index, count: count)
        for start in stride(from: index, to: index + count, by: AddressLimits.batchSize) {
            let paths = (start..<min(index + count, start + AddressLimits.batchSize)).map {
                first.parent.appending(UInt32($0) | DerivationPath.hardened)
            }
            try recordOwnKeys(of: record, at: paths, named: "\(first.parent)/*'", from: start, body)
        }
    }

    fileprivate func recordChildren(
        of record: KeyRecord, under parent: DerivationPath, from start: AddressStart, count: Int,
        _ body: (GivenAddress<EthereumAddress>) throws -> Void
    ) throws {
        let holder = Holder(record.key)
        let parentKey = try vault.accounts.extendedKey(of: record, at: parent)
        let isStandard = parent == DerivationPath.firstEthereumAddress.parent
        try allocate(
            on: AddressBranch(holder: holder, name: "eth:\(parent)", firstUnused: isStandard ? 1 : 0), from: start,
            count: count,
            derive: { Self.derived(try parentKey.childKey($0), at: parent.appending($0), of: holder) }, body)
    }

    /// Records the addresses at paths that are empty or end in a hardened step. Their keys cannot be derived from a
    /// parent's xpub, so each is looked up on its own.
    private func recordOwnKeys(
        of record: KeyRecord, at paths: [DerivationPath], named name: String, from start: Int,
        _ body: (GivenAddress<EthereumAddress>) throws -> Void
    ) throws {
        let holder = Holder(record.key)
        let keys = try vault.accounts.extendedKeys(of: record, at: paths)
        try allocate(
            on: AddressBranch(holder: holder, name: "eth:\(name)"), from: .index(start), count: paths.count,
            derive: { index in
                let path = paths[Int(index) - start]
                guard let key = keys[path] else { throw CofferError.noChild(index) }
                return Self.derived(key.publicKey, at: path, of: holder)
            }, body)
    }

    private static func derived(_ publicKey: PublicKey, at path: DerivationPath, of holder: Holder)
        -> DerivedAddress<EthereumAddress>
    {
        let address = EthereumAddress(publicKey)
        return DerivedAddress(
            address: address, account: AddressRecord.account(of: address),
            owner: AddressOwner(holder: holder, path: path, publicKey: publicKey))
    }
}
