import CofferEncoding

/// The four functions of Keychain Services, in terms that need no Apple framework. Each returns an `OSStatus`.
protocol SecItemFunctions: Sendable {
    func add(_ attributes: SecItemQuery) -> Int32
    /// Returns one dictionary for each item that was found.
    func copyMatching(_ query: SecItemQuery) -> (status: Int32, found: [SecItemQuery])
    func update(_ query: SecItemQuery, with attributes: SecItemQuery) -> Int32
    func delete(_ query: SecItemQuery) -> Int32
}

/// A Keychain Services dictionary. Each key and constant is named after its `kSec…` counterpart.
typealias SecItemQuery = [SecItemKey: SecItemValue]

enum SecItemKey: Sendable {
    case `class`, attrService, attrAccount, attrLabel, attrAccessible, attrSynchronizable, valueData
    case useDataProtectionKeychain, matchLimit, returnAttributes, returnData
}

enum SecItemValue: Hashable, Sendable {
    case text(String)
    case data([UInt8])
    case flag(Bool)
    case classGenericPassword, attrAccessibleWhenUnlockedThisDeviceOnly, matchLimitAll

    var text: String? { if case .text(let text) = self { text } else { nil } }
}

/// One wallet's generic passwords in Apple's data-protection keychain: on this device only, and never synchronized.
struct AppleKeychainStore<Functions: SecItemFunctions>: ItemStore {
    private let functions: Functions
    /// Only the service and the account make an item unique, so the wallet's id goes at the end of the service.
    private let suffix: String

    init(_ functions: Functions, wallet: String) {
        self.functions = functions
        self.suffix = "@" + wallet
    }

    /// A locked device can report an existing item as not found. So a probe item that always exists is read before and
    /// after `body`.
    func whileUnlocked<Value>(_ body: () throws -> Value) throws -> Value {
        try checkUnlocked()
        let value = try body()
        try checkUnlocked()
        return value
    }

    func data(of name: ItemName) throws -> [UInt8]? {
        try data(matching: query(for: name))
    }

    func entries(of service: String) throws -> [(account: String, label: String)] {
        try attributes(matching: query(service: service + suffix)).compactMap { item in
            item[.attrAccount]?.text.map { ($0, item[.attrLabel]?.text ?? "") }
        }
    }

    func put(_ item: Item) throws {
        let query = query(for: item.name)
        let content: SecItemQuery = [.attrLabel: .text(item.label), .valueData: .data(item.data)]
        var status = add(query, content)
        // Update the item in place, because deleting and adding it would lose it if the process died in between.
        if status == SecItemStatus.duplicateItem { status = functions.update(query, with: content) }
        try SecItemStatus.check(status)
    }

    func remove(_ name: ItemName) throws {
        try delete(query(for: name))
    }

    func removeAll() throws {
        let services = try attributes(matching: query(service: nil)).compactMap { $0[.attrService]?.text }
        for service in Set(services) where service.hasSuffix(suffix) { try delete(query(service: service)) }
    }

    /// Throws unless the probe item can be read. If it is not found, adding it shows whether the device is locked or
    /// the probe was never made.
    private func checkUnlocked() throws {
        let probe = query(service: "coffer.probe", account: "unlocked")
        guard try data(matching: probe) == nil else { return }
        let status = add(probe, [.attrLabel: .text("Coffer's test of the lock"), .valueData: .data([1])])
        if status != SecItemStatus.duplicateItem { try SecItemStatus.check(status) }
        guard try data(matching: probe) != nil else { throw SecItemStatus.error(SecItemStatus.interactionNotAllowed) }
    }

    private func query(for name: ItemName) -> SecItemQuery {
        query(service: name.service + suffix, account: name.account)
    }

    private func query(service: String?, account: String? = nil) -> SecItemQuery {
        // Without the data-protection keychain, macOS ignores "this device only".
        var query: SecItemQuery = [
            .class: .classGenericPassword, .useDataProtectionKeychain: .flag(true), .attrSynchronizable: .flag(false),
        ]
        query[.attrService] = service.map(SecItemValue.text)
        query[.attrAccount] = account.map(SecItemValue.text)
        return query
    }

    private func add(_ query: SecItemQuery, _ content: SecItemQuery) -> Int32 {
        var attributes = query.merging(content) { $1 }
        attributes[.attrAccessible] = .attrAccessibleWhenUnlockedThisDeviceOnly
        return functions.add(attributes)
    }

    private func data(matching query: SecItemQuery) throws -> [UInt8]? {
        guard let item = try find(query, [.returnAttributes: .flag(true), .returnData: .flag(true)]).first else {
            return nil
        }
        return if case .data(let data) = item[.valueData] { data } else { [] }
    }

    /// Passwords cannot be returned together with `kSecMatchLimitAll`, so a list holds attributes alone.
    private func attributes(matching query: SecItemQuery) throws -> [SecItemQuery] {
        try find(query, [.returnAttributes: .flag(true), .matchLimit: .matchLimitAll])
    }

    private func find(_ query: SecItemQuery, _ options: SecItemQuery) throws -> [SecItemQuery] {
        let (status, found) = functions.copyMatching(query.merging(options) { $1 })
        if status == SecItemStatus.itemNotFound { return [] }
        try SecItemStatus.check(status)
        guard !found.isEmpty else { throw SecItemStatus.error(SecItemStatus.decode) }
        return found
    }

    private func delete(_ query: SecItemQuery) throws {
        let status = functions.delete(query)
        if status != SecItemStatus.itemNotFound { try SecItemStatus.check(status) }
    }
}
