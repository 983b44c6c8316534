import CofferBitcoin
import CofferEncoding
import CofferRecords
import CofferVault

extension RecordStore {
    /// Advances the record of each branch that a signed spend sends change to. The wallet then knows how far along the
    /// branch its coins lie, and never gives such an address out as unused.
    func recordChange(of intent: BitcoinIntent, signedBy keys: [Key]) throws {
        let change = intent.outputs.compactMap(\.changeAddress).compactMap { address in
            AddressBranch(holding: address, among: keys).map { (account: $0.account, address: address) }
        }
        guard !change.isEmpty else { return }
        try edit { _, edit in
            for (account, outputs) in Dictionary(grouping: change, by: \.account) {
                let stored = try read(RangeRecord.self, account)
                var range = stored.value ?? RangeRecord(account: account, next: 0)
                guard let highest = outputs.map(\.address.index).max(), highest >= range.next else { continue }
                range.next = highest + 1
                edit.expectations.append(stored.unchanged)
                edit.changes.append(try put(range))
            }
        }
    }
}

extension BitcoinKeys {
    /// Below this index, a client's change may lie any distance past the recorded addresses of a change branch. That is
    /// normal when a watch-only wallet derives its own change addresses.
    private static let clientChangeReach: Int = 1_000_000

    /// Refuses change that would move a branch's record far ahead. Coffer cannot tell whether a PSBT's inputs exist, so
    /// a client could otherwise use up all the deposit addresses with one made-up PSBT.
    func requireChangeInClientReach(of intent: BitcoinIntent, in store: RecordStore) throws {
        // Deposit addresses come from receive branches, so there change gets the same limit as a request for addresses.
        for address in intent.outputs.compactMap(\.changeAddress) where !address.isOnChangeBranch {
            guard let branch = AddressBranch(holding: address, among: records.map(\.key)),
                try address.index > store.nextUnusedIndices(on: [branch])[0] + AddressLimits.clientReach
            else { continue }
            throw Self.outOfReach(address.index, by: AddressLimits.clientReach)
        }
        let distant = intent.outputs.compactMap(\.changeAddress).filter { $0.index > Self.clientChangeReach }
        for (owner, index) in Dictionary(distant.map { ($0.owner, $0.index) }, uniquingKeysWith: max) {
            let highest: UInt32? =
                switch owner {
                case .singleKey: nil
                case .account(let account, let version): try highestIndex(inFamilyOf: account, version: version)
                case .descriptor(let label): try highestIndex(inDescriptor: label)
                }
            guard index > Int(highest ?? 0) + BitcoinAccount.indexGap else { continue }
            throw Self.outOfReach(index, by: BitcoinAccount.indexGap)
        }
    }

    private static func outOfReach(_ index: Int, by reach: Int) -> CofferError {
        CofferError(
            .refused, "change at index \(index) is more than \(reach) past the highest on record",
            hint: "if the wallet really is that far on, ask the operator to record the address at that index")
    }
}

extension AddressBranch {
    /// Nil for a single key, which has no branches.
    fileprivate init?(holding address: ChangeAddress, among keys: [Key]) {
        switch address.owner {
        case .singleKey: return nil
        case .descriptor(let label): self.init(descriptorLabel: label, change: address.isOnChangeBranch)
        case .account(let account, let version):
            guard let key = keys.first(where: { $0.version == version }) else { return nil }
            self.init(of: key, account, change: address.isOnChangeBranch)
        }
    }
}
