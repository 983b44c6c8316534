import CofferCrypto
import CofferRecords

/// A numbered run of addresses, such as the receiving addresses of one account.
struct AddressBranch: Sendable {
    let holder: Holder
    /// Tells the holder's branches apart, such as `m/84'/0'/0'/1`.
    let name: String
    /// The lowest index that can be given out as the next unused. It is 1 if the address at index 0 was already shown
    /// when the key was made.
    var firstUnused: Int

    init(holder: Holder, name: String, firstUnused: Int = 0) {
        self.holder = holder
        self.name = name
        self.firstUnused = firstUnused
    }

    /// The keychain account of the branch's `RangeRecord`. A name that is too long for one is replaced by its hash.
    var account: String {
        "\(holder.text)/\(name.utf8.count <= 128 ? name : SHA256.hash(Array(name.utf8)).description)"
    }
}

/// An address that has been recorded, and so may be shown.
package struct GivenAddress<Address: Sendable>: Sendable {
    package let address: Address
    /// Its place on its branch.
    package let index: Int
    /// The way from the key's root to the key in the address.
    package let path: DerivationPath
}

/// An address on its way to being recorded.
struct DerivedAddress<Address: Sendable>: Sendable {
    let address: Address
    /// The keychain account of its `AddressRecord`.
    let account: String
    let owner: AddressOwner
}

extension RecordStore {
    /// One past the highest index that was recorded on each branch.
    func nextUnusedIndices(on branches: [AddressBranch]) throws -> [Int] {
        try zip(branches, read(RangeRecord.self, branches.map(\.account))).map {
            max($0.firstUnused, $1.value?.next ?? 0)
        }
    }
}
