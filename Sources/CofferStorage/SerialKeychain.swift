import CofferSystem

/// A keychain of the operating system: single items, with no transactions, no order and no compare-and-swap.
protocol ItemStore: Sendable {
    /// Runs `body` with the store unlocked. It throws if the store is locked before or after, since `body` may then
    /// have missed an item.
    func whileUnlocked<Value>(_ body: () throws -> Value) throws -> Value
    func data(of name: ItemName) throws -> [UInt8]?
    /// The account and label of each item of a service, in any order.
    func entries(of service: String) throws -> [(account: String, label: String)]
    func put(_ item: Item) throws
    func remove(_ name: ItemName) throws
    func removeAll() throws
}

/// Adapts an `ItemStore` to `Keychain`. The store has no transactions, so only one thread of one process uses it at a
/// time.
struct SerialKeychain: Keychain, Erasable {
    private let store: any ItemStore
    private let threadLock: FairLock = FairLock()
    private let lockPath: String

    /// The lock is a file in the wallet's folder.
    init(_ store: any ItemStore, folder: String) throws {
        self.store = store
        self.lockPath = Path.join(try Path.absolute(folder), "keychain-lock")
    }

    func read(_ names: [ItemName]) throws -> [[UInt8]?] {
        try withStore { try names.map(store.data) }
    }

    func stamp(of name: ItemName) -> [UInt8]? { nil }

    func list(service: String, after account: String, limit: Int) throws -> [Item] {
        try withStore {
            let later = try store.entries(of: service).filter { account.precedes($0.account) }
            return try later.sorted { $0.account.precedes($1.account) }.prefix(max(limit, 0)).compactMap { entry in
                let name = ItemName(service: service, account: entry.account)
                return try store.data(of: name).map { Item(name: name, label: entry.label, data: $0) }
            }
        }
    }

    func count(service: String) throws -> Int {
        try withStore { try store.entries(of: service).count }
    }

    func write(_ changes: [ItemChange], expecting expectations: [Expectation]) throws -> Bool {
        try exclusively {
            // The expectations get a `whileUnlocked` of their own, so that nothing is written because a locked store
            // made an item look absent.
            let holds = try store.whileUnlocked {
                try expectations.allSatisfy { try store.data(of: $0.name) == $0.data }
            }
            guard holds else { return false }
            try store.whileUnlocked {
                for change in changes {
                    switch change {
                    case .put(let item): try store.put(item)
                    case .remove(let name): try store.remove(name)
                    }
                }
            }
            return true
        }
    }

    /// This does nothing, because neither the Secret Service nor Apple's Keychain offers a way to scrub its files.
    func scrub() throws {}

    func erase() throws {
        try withStore(store.removeAll)
    }

    private func withStore<Value>(_ body: () throws -> Value) throws -> Value {
        try exclusively { try store.whileUnlocked(body) }
    }

    private func exclusively<Value>(_ body: () throws -> Value) throws -> Value {
        try threadLock.withLock {
            try FileLock.holding(lockPath, by: Deadline(after: .seconds(300)), orThrow: .busy("the keychain"), body)
        }
    }
}
