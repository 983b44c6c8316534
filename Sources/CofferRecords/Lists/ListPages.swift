import CofferEncoding
import CofferPolicy

// An address list is an index and its pages, each one item. Every item is written once, under a random id that its MAC
// covers. The manifest names the index and the index names the pages, so no old or altered item can stand in for one.

/// An address list as the manifest knows it.
package struct ListHead: Equatable, Sendable {
    /// The id of its index.
    package let id: String
    package let count: Int

    var json: JSON { ["id": .string(id), "count": .integer(count)] }
}

extension ListHead {
    init(_ field: JSONField) throws {
        let fields = try field.object()
        try self.init(id: fields.required("id").string(), count: fields.required("count").integer())
    }
}

/// The pages of a list, in the order of their addresses.
struct ListIndex: Record {
    static let kind: ItemKind = .list

    let account: String
    /// The id and the first address of each page.
    let pages: [(id: String, first: ListedAddress)]

    /// The place of the only page that could hold an address. It is 0 if there are none.
    func place(of address: ListedAddress) -> Int {
        max(0, pages.indices.first(bisecting: { address < pages[$0].first }) - 1)
    }

    var content: JSON { ["pages": .array(pages.map { [.string($0.id), .string($0.first.bytes.hex)] })] }
}

extension ListIndex {
    init(account: String, content: JSONFields) throws {
        let pages = try content.required("pages").map { field in
            let pair = try field.map { $0 }
            guard pair.count == 2 else { throw field.reject("is no pair", hint: "") }
            return (try pair[0].string(), ListedAddress(bytes: try pair[1].hex()))
        }
        self.init(account: account, pages: pages)
    }
}

/// Some neighbouring addresses of a list, packed so that a million of them take about 24 MiB.
struct ListPage: Record {
    static let kind: ItemKind = .list
    static let capacity: Int = 512

    let account: String
    /// Each address after its length in one byte.
    private let packed: [UInt8]
    private let offsets: [UInt16]

    /// `addresses` are in order, and at most `capacity`.
    init(account: String, addresses: ArraySlice<ListedAddress>) {
        var (packed, offsets) = ([UInt8](), [UInt16]())
        for address in addresses {
            offsets.append(UInt16(packed.count))
            packed.append(UInt8(address.bytes.count))
            packed += address.bytes
        }
        (self.account, self.packed, self.offsets) = (account, packed, offsets)
    }

    init(account: String, content: JSONFields) throws {
        let field = try content.required("addresses")
        let packed = try field.base64()
        var (offsets, next) = ([UInt16](), 0)
        offsets.reserveCapacity(Self.capacity)
        while next < packed.count, let offset = UInt16(exactly: next) {
            offsets.append(offset)
            next += 1 + Int(packed[next])
        }
        guard next == packed.count else { throw field.reject("ends inside an address", hint: "") }
        (self.account, self.packed, self.offsets) = (account, packed, offsets)
    }

    var content: JSON { ["addresses": .string(Base64.encode(packed))] }
    var addresses: [ListedAddress] { offsets.indices.map { ListedAddress(bytes: Array(bytes(at: $0))) } }
    var size: Int { packed.count + 2 * offsets.count }

    func contains(_ address: ListedAddress) -> Bool {
        let place = offsets.indices.first(bisecting: { !bytes(at: $0).lexicographicallyPrecedes(address.bytes) })
        return place < offsets.count && bytes(at: place).elementsEqual(address.bytes)
    }

    private func bytes(at place: Int) -> ArraySlice<UInt8> {
        let start = Int(offsets[place])
        return packed[(start + 1)..<(start + 1 + Int(packed[start]))]
    }
}

extension Range<Int> {
    /// The first number from which on `isReached` holds, or else the end.
    fileprivate func first(bisecting isReached: (Int) -> Bool) -> Int {
        var (low, high) = (lowerBound, upperBound)
        while low < high {
            let middle = (low + high) / 2
            if isReached(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
