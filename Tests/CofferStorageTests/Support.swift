import CofferEncoding
import CofferSystem
import CofferTestSupport
import Testing

@testable import CofferStorage

/// A back end that joins the conformance suites.
enum BackEnd: CaseIterable, Sendable {
    case memory, sqlite, postgresql, secretService

    static let available = allCases.filter(\.isAvailable)
    /// Those that can be opened twice.
    static let lasting = available.filter { $0 != .memory }

    var isAvailable: Bool {
        switch self {
        case .memory, .sqlite: true
        case .postgresql: isBuilt && environmentValue("COFFER_TEST_POSTGRES") != nil
        case .secretService: isBuilt && environmentValue("COFFER_TEST_SECRET_SERVICE") != nil
        }
    }

    var isBuilt: Bool { KeychainSpec.Kind.inThisBuild.contains(self == .postgresql ? .postgresql : .secretService) }

    var spec: String {
        switch self {
        case .memory, .sqlite: "sqlite"
        case .postgresql: environmentValue("COFFER_TEST_POSTGRES") ?? ""
        case .secretService: "secret-service"
        }
    }

    /// Runs `body` on an empty store of a new wallet. `reopen` opens it again, as another process would.
    func withStorage(_ body: (_ storage: Storage, _ reopen: () throws -> Storage) throws -> Void) throws {
        guard self != .memory else {
            let storage = try Storage.inMemory()
            return try body(storage) { storage }
        }
        let folder = try TemporaryFolder()
        let walletID = newWalletID()
        func open(create: Bool) throws -> Storage {
            try KeychainSpec(parsing: spec).open(folder: folder.path, walletID: walletID, create: create)
        }
        let storage = try open(create: true)
        try body(storage) { try open(create: false) }
        try storage.erase()
    }
}

func newWalletID() -> String { (0..<16).map { _ in UInt8.random(in: 0...255) }.hex }

func name(_ account: String, in service: String = "coffer.key") -> ItemName {
    ItemName(service: service, account: account)
}

func item(_ account: String, _ data: String = "data", in service: String = "coffer.key") -> Item {
    Item(name: name(account, in: service), label: "Coffer: \(account)", data: Array(data.utf8))
}

func row(_ sequence: Int) -> JournalRow { JournalRow(sequence: sequence, data: Array("entry \(sequence)".utf8)) }

extension Keychain {
    func put(_ items: Item...) throws { try put(items) }
    func put(_ items: [Item]) throws { #expect(try write(items.map(ItemChange.put), expecting: [])) }
    func text(_ account: String) throws -> String? {
        try read(name(account)).map { String(decoding: $0, as: UTF8.self) }
    }
}

extension JournalStore {
    func appendNext(tag: JournalTag? = nil) throws {
        try append { last, _ in
            let next = (last?.sequence ?? 0) + 1
            return JournalBatch(rows: [row(next)], tags: tag.map { [($0, next)] } ?? [])
        }
    }
}
