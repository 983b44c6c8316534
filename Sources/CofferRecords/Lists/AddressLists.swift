import CofferEncoding
import CofferPolicy
import CofferStorage
import CofferSystem

/// Reads and changes a wallet's address lists. A look-up reads at most one page, and a change writes only the pages that
/// it touches.
package final class AddressLists: Sendable {
    /// The most addresses in one list.
    package static let capacity: Int = 1 << 20
    /// The most lists in a wallet.
    package static let mostLists: Int = 1000

    /// No item ever changes, so what was read stays true for as long as a manifest names it.
    private struct Cache {
        var indexes: [String: (id: String, index: ListIndex)] = [:]
        var pages: [String: ListPage] = [:]
        var size: Int = 0
    }

    private static let mostCachedBytes: Int = 64 << 20

    private let records: RecordStore
    private let cache: Lock<Cache> = Lock(Cache())

    package init(in records: RecordStore) {
        self.records = records
    }

    // MARK: Reading

    /// Nil if the manifest has no such list. It is `damaged` if a later change has removed what the manifest names.
    package func list(_ name: String, contains address: ListedAddress, in manifest: Manifest) throws -> Bool? {
        guard let head = manifest.lists[name] else { return nil }
        let index = try index(of: name, head)
        guard !index.pages.isEmpty else { return false }
        let id = index.pages[index.place(of: address)].id
        if let page = cache.withLock({ $0.pages[id] }) { return page.contains(address) }
        let page: ListPage = try item(id, of: name)
        cache.withLock { cache in
            if cache.size > Self.mostCachedBytes { (cache.pages, cache.size) = ([:], 0) }
            if cache.pages.updateValue(page, forKey: id) == nil { cache.size += page.size }
        }
        return page.contains(address)
    }

    /// All the addresses of a list, in order. They are read before any is given, so they are of one version of it.
    package func addresses(of name: String, in manifest: Manifest) throws -> some Sequence<ListedAddress> {
        try pages(of: name, manifest.list(named: name)).lazy.flatMap(\.addresses)
    }

    /// Checks that the keychain has every item of a list.
    package func verify(_ name: String, in manifest: Manifest) throws {
        guard let head = manifest.lists[name] else { return }
        for page in try (item(head.id, of: name) as ListIndex).pages { _ = try item(page.id, of: name) as ListPage }
    }

    private func pages(of name: String, _ head: ListHead) throws -> [ListPage] {
        try index(of: name, head).pages.map { try item($0.id, of: name) }
    }

    private func index(of name: String, _ head: ListHead) throws -> ListIndex {
        if let known = cache.withLock({ $0.indexes[name] }), known.id == head.id { return known.index }
        let index: ListIndex = try item(head.id, of: name)
        cache.withLock { cache in
            let kept = Set(index.pages.map(\.id))
            for page in cache.indexes.updateValue((head.id, index), forKey: name)?.index.pages ?? []
            where !kept.contains(page.id) {
                cache.size -= cache.pages.removeValue(forKey: page.id)?.size ?? 0
            }
        }
        return index
    }

    private func item<Value: Record>(_ id: String, of name: String) throws -> Value {
        guard let value = try records.read(Value.self, ["\(name)/\(id)"])[0].value else {
            throw Self.missing(from: name)
        }
        return value
    }

    private static func missing(from name: String) -> CofferError {
        CofferError(
            .damaged, "part of the address list \"\(name)\" is missing: it was removed, or an old list was put back",
            advice: "find out what wrote to the keychain, and then \(.setList, name)")
    }

    // MARK: Backups

    /// The accounts of the items that make up one version of a list.
    package func accounts(of name: String, _ head: ListHead) throws -> [String] {
        try ([head.id] + index(of: name, head).pages.map(\.id)).map { "\(name)/\($0)" }
    }

    /// One of a list's items as it is stored, checked.
    package func storedItem(_ account: String, of name: String) throws -> Item {
        let itemName = ItemKind.list.name(account)
        guard let data = try records.keychain.read(itemName) else { throw Self.missing(from: name) }
        try records.authentication.check(data, named: itemName)
        return Item(name: itemName, label: "Coffer list", data: data)
    }

    /// Removes the items of versions that `manifest` does not name, which a backup of a busy wallet can hold.
    package func removals(ofAllBut manifest: Manifest) throws -> [ItemChange] {
        // A list that was damaged before its backup has no index, and stays damaged.
        let needed = Set(manifest.lists.flatMap { (try? accounts(of: $0.key, $0.value)) ?? [] })
        return try removals(startingWith: "").filter { !needed.contains($0.name.account) }
    }

    // MARK: Changing

    /// What a change leaves to be done, in this order, so that stopping after any step is safe.
    package struct Change {
        package var puts: [ItemChange] = []
        /// What the manifest is to say; nil if the list is as it was.
        package var head: ListHead?
        package var removals: [ItemChange] = []
        package var added: Int = 0
        package var removed: Int = 0
    }

    /// Plans to replace a list, whether or not it is whole. `addresses` are in order and distinct.
    package func replacing(_ name: String, with addresses: [ListedAddress], in manifest: Manifest) throws -> Change {
        var change = Change(
            removals: try removals(of: name), added: addresses.count, removed: manifest.lists[name]?.count ?? 0)
        try finish(&change, of: name, pages: write(addresses, to: name, in: &change), count: addresses.count)
        return change
    }

    /// Plans to add and remove some addresses, which makes the list if there is none.
    package func editing(_ name: String, add: [ListedAddress], remove: [ListedAddress], in manifest: Manifest) throws
        -> Change
    {
        let head = manifest.lists[name]
        guard let head, case let index = try index(of: name, head), !index.pages.isEmpty else {
            return head != nil && add.isEmpty ? Change() : try replacing(name, with: Set(add).sorted(), in: manifest)
        }
        let (adding, removing) = (
            Dictionary(grouping: add, by: index.place), Dictionary(grouping: remove, by: index.place)
        )
        var (change, pages, pending) = (Change(), [(id: String, first: ListedAddress)](), [ListedAddress]())
        for (place, old) in index.pages.enumerated() {
            let isTouched = adding[place] != nil || removing[place] != nil || !pending.isEmpty
            var addresses = Set(isTouched ? try (item(old.id, of: name) as ListPage).addresses : [])
            let added = adding[place]?.count { addresses.insert($0).inserted } ?? 0
            let removed = removing[place]?.count { addresses.remove($0) != nil } ?? 0
            guard added + removed > 0 || !pending.isEmpty else {
                pages.append(old)
                continue
            }
            (change.added, change.removed) = (change.added + added, change.removed + removed)
            change.removals.append(.remove(ItemKind.list.name("\(name)/\(old.id)")))
            pending += addresses.sorted()
            // A page that has become small joins the next, so that the index stays in proportion to the list.
            guard pending.count >= ListPage.capacity / 8 || place == index.pages.count - 1 else { continue }
            pages += try write(pending, to: name, in: &change)
            pending = []
        }
        guard change.added + change.removed > 0 else { return change }
        change.removals.append(.remove(index.name))
        try finish(&change, of: name, pages: pages, count: head.count + change.added - change.removed)
        return change
    }

    /// Removes all that the keychain has of a list, with whatever a change that was stopped has left.
    package func removals(of name: String) throws -> [ItemChange] { try removals(startingWith: name + "/") }

    private func removals(startingWith prefix: String) throws -> [ItemChange] {
        var removals: [ItemChange] = []
        try records.keychain.forEachPage(of: ItemKind.list.service, startingWith: prefix, size: 256) { page in
            removals += page.map { .remove($0.name) }
        }
        return removals
    }

    private func write(_ addresses: [ListedAddress], to name: String, in change: inout Change) throws -> [(
        id: String, first: ListedAddress
    )] {
        let count = (addresses.count + ListPage.capacity - 1) / ListPage.capacity
        return try (0..<count).map { place in
            let (id, range) = (Self.newID(), place * addresses.count / count..<(place + 1) * addresses.count / count)
            change.puts.append(try records.put(ListPage(account: "\(name)/\(id)", addresses: addresses[range])))
            return (id, addresses[range.lowerBound])
        }
    }

    private func finish(
        _ change: inout Change, of name: String, pages: [(id: String, first: ListedAddress)], count: Int
    ) throws {
        guard count <= Self.capacity else { throw CofferError.listTooLong }
        let id = Self.newID()
        change.puts.append(try records.put(ListIndex(account: "\(name)/\(id)", pages: pages)))
        change.head = ListHead(id: id, count: count)
    }

    private static func newID() -> String { withUnsafeBytes(of: UInt128.random(in: .min ... .max)) { Hex.encode($0) } }
}

extension Manifest {
    package func list(named name: String) throws -> ListHead {
        guard let head = lists[name] else {
            throw CofferError(.notFound, "there is no address list \(name.quoted)", advice: "\(.showLists)")
        }
        return head
    }
}

extension CofferError {
    package static let listTooLong: CofferError = .tooLarge(
        "an address list may hold at most \(AddressLists.capacity) addresses", hint: "split it into several lists")
}
