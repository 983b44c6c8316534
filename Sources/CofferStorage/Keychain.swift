/// The unique name of a generic-password item. Both parts are printable ASCII.
package struct ItemName: Hashable, Sendable {
    package let service: String
    package let account: String

    package init(service: String, account: String) {
        self.service = service
        self.account = account
    }
}

/// A generic-password item. To a keychain, the data are opaque bytes.
package struct Item: Hashable, Sendable {
    package let name: ItemName
    /// A description for people who browse the keychain. It is not authenticated, so no code may rely on it.
    package let label: String
    package let data: [UInt8]

    package init(name: ItemName, label: String, data: [UInt8]) {
        self.name = name
        self.label = label
        self.data = data
    }
}

/// What an item must hold for a write to go ahead.
package struct Expectation: Sendable {
    package let name: ItemName
    /// The exact data, or nil if the item must be absent.
    package let data: [UInt8]?

    package init(_ name: ItemName, holds data: [UInt8]?) {
        self.name = name
        self.data = data
    }
}

package enum ItemChange: Sendable {
    /// Adds the item, or replaces the one of its name in one step.
    case put(Item)
    /// Removes the item if it is there.
    case remove(ItemName)
}

/// One wallet's store of generic-password items, which threads and processes share. The store is not trusted, so
/// callers must authenticate what they read.
///
/// An item is reported as absent only when the store is sure of it. A locked store throws `locked`, an unreachable one
/// throws `failed`, and one that is corrupt or has a newer schema throws `damaged`.
package protocol Keychain: Sendable {

    /// Returns the data of each item, in order, with nil for one that is absent. It sees every write that has returned.
    func read(_ names: [ItemName]) throws -> [[UInt8]?]

    /// A short value that is cheap to ask for, and that differs after any write to the item, by whatever program. It may
    /// also differ when the item has not changed. It is nil if the store has no such value.
    ///
    /// Take the stamp before reading the item. As long as the stamp stays the same, the item need not be read again.
    func stamp(of name: ItemName) throws -> [UInt8]?

    /// Up to `limit` items of a service whose accounts come after `account`, in the order of the accounts' bytes.
    func list(service: String, after account: String, limit: Int) throws -> [Item]

    func count(service: String) throws -> Int

    /// Makes the changes durable, unless an expectation fails: then it changes nothing and returns false.
    ///
    /// No other writer comes between the check and the changes. A store without transactions applies the changes in
    /// order and may be killed partway, so order them such that stopping after any one is safe.
    func write(_ changes: [ItemChange], expecting expectations: [Expectation]) throws -> Bool

    /// Erases what removed and replaced items left in the store's files, as far as the store allows.
    func scrub() throws
}

extension Keychain {
    package func read(_ name: ItemName) throws -> [UInt8]? {
        try read([name]).first ?? nil
    }

    /// Calls `body` with each page of the service's items whose accounts start with `prefix` and are longer than it. No
    /// lock is held while `body` runs.
    package func forEachPage(
        of service: String, startingWith prefix: String = "", size: Int = 1024, _ body: ([Item]) throws -> Void
    ) throws {
        // A prefix often has a single item, so its pages start small.
        var (cursor, limit) = (prefix, prefix.isEmpty ? size : min(size, 4))
        while true {
            let listed = try list(service: service, after: cursor, limit: limit)
            let page = Array(listed.prefix { $0.name.account.utf8.starts(with: prefix.utf8) })
            guard let last = page.last else { return }
            try body(page)
            guard page.count == listed.count else { return }
            (cursor, limit) = (last.name.account, min(size, 4 * limit))
        }
    }
}
