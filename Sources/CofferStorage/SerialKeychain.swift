import CofferSystem

/// A keychain of the operating system: single items, with no transactions, no order and no compare-and-swap.
protocol ItemStore: Sendable {
    /// Runs `body` with the store ready, and throws if it was locked at any time when `body` may have missed an item.
    func whileUnlocked<Value>(_ body: () throws -> Value) throws -> Value
    func data(of name: ItemName) throws -> [UInt8]?
    /// The account and label of each item of a service, in any order.
    func entries(of service: String) throws -> [(account: String, label: String)]
    func put(_ item: Item) throws
    func remove(_ name: ItemName) throws
    func removeAll() throws
}

/// Makes a `Keychain` of an `ItemStore`, by letting in one thread of one process at a time.
struct SerialKeychain: Keychain, Erasable {
    private let store: any ItemStore
    private let turns: FairLock = FairLock()
    private let gate: Gate

    /// The lock is a file in the wallet's folder.
    init(_ store: any ItemStore, folder: String) throws {
        self.store = store
        self.gate = Gate(path: Path.join(try Path.absolute(folder), "keychain-lock"), guarding: "the keychain")
    }

    func read(_ names: [ItemName]) throws -> [[UInt8]?] {
        try alone { try names.map(store.data) }
    }

    func list(service: String, after account: String, limit: Int) throws -> [Item] {
        try alone {
            let later = try store.entries(of: service).filter { account.precedes($0.account) }
            return try later.sorted { $0.account.precedes($1.account) }.prefix(max(limit, 0)).compactMap { entry in
                let name = ItemName(service: service, account: entry.account)
                return try store.data(of: name).map { Item(name: name, label: entry.label, data: $0) }
            }
        }
    }

    func count(service: String) throws -> Int {
        try alone { try store.entries(of: service).count }
    }

    func write(_ changes: [ItemChange], expecting expectations: [Expectation]) throws -> Bool {
        try inTurn {
            // An absence must be proven before anything is written on the strength of it.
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

    /// The store's files are its own business: neither kind offers a way to clear them.
    func scrub() throws {}

    func erase() throws {
        try alone(store.removeAll)
    }

    private func alone<Value>(_ body: () throws -> Value) throws -> Value {
        try inTurn { try store.whileUnlocked(body) }
    }

    private func inTurn<Value>(_ body: () throws -> Value) throws -> Value {
        try turns.withLock { try gate.passing(by: Deadline(after: .seconds(300)), body) }
    }
}
