import Coffer
import CofferSystem
import CofferTestSupport
import Testing

struct SealingTests {
    struct Token: Codable, Equatable {
        var value = "s3cret"
        var uses = 3
    }

    /// A store whose read can be made to fail, as a user's test would write it.
    final class MemoryStore: SealerStore {
        let state = Lock<(record: [UInt8]?, isLocked: Bool, adds: Int)>((nil, false, 0))

        func read() throws -> [UInt8]? {
            try state.withLock { state in
                if state.isLocked { throw CofferError(.locked, "the store is locked", hint: "unlock it") }
                return state.record
            }
        }

        func add(_ record: [UInt8]) -> Bool {
            state.withLock { state in
                state.adds += 1
                defer { state.record = state.record ?? record }
                return state.record == nil
            }
        }
    }

    func sealer(_ store: any SealerStore) -> Sealer {
        Sealer(passphrase: Bench.passphrase, kdfCost: .low, store: store)
    }

    @Test func `a sealed value opens after a restart, and only as its own type`() throws {
        let folder = try TemporaryFolder()
        let store = FileSealerStore(path: folder["key"])
        let sealed = try sealer(store).seal(encoding: Token())
        #expect(try sealer(store).unseal(sealed, as: Token.self) == Token())
        #expect(failure { try sealer(store).unseal(sealed, as: [Int].self) }?.code == .badInput)
        #expect(try sealer(store).seal([]).count == 12 + 16)
    }

    @Test func `a short passphrase makes no key, and still opens one that it has`() throws {
        let (store, short) = (MemoryStore(), secretPassphrase("eleven char"))
        #expect(failure { try Sealer(passphrase: short, store: store).seal([1]) }?.code == .refused)
        #expect(try store.read() == nil)
        let sealed = try Sealer(passphrase: short, kdfCost: .low, store: store).seal([1])
        let existing = Sealer(passphrase: short, store: store)
        #expect(try existing.unseal(sealed) == [1])
        #expect(try existing.unseal(existing.seal([2])) == [2])
    }

    @Test func `no key is made after a read that failed, or in order to unseal`() throws {
        let store = MemoryStore()
        #expect(failure { try sealer(store).unseal(Array(repeating: 0, count: 40)) }?.code == .notFound)
        store.state.withLock { $0.isLocked = true }
        #expect(failure { try sealer(store).seal([1]) }?.code == .locked)
        store.state.withLock { $0 = ([0x7B], false, $0.adds) }
        #expect(failure { try sealer(store).seal([1]) }?.code == .damaged)
        #expect(store.state.withLock { $0.adds } == 0)
    }

    @Test func `first uses at once end with one key`() throws {
        let folder = try TemporaryFolder()
        let store = FileSealerStore(path: folder["key"])
        let sealed = try Parallel.map(Array(UInt8(0)..<16), size: 1) { try sealer(store).seal([$0]) }
        #expect(try sealed.flatMap(sealer(store).unseal) == Array(0..<16))
    }

    @Test func `the loser of a race takes the winner's key`() throws {
        struct Late: SealerStore {
            let real: MemoryStore
            let hasLooked = Lock(false)
            func read() throws -> [UInt8]? {
                defer { hasLooked.withLock { $0 = true } }
                return hasLooked.withLock { $0 } ? try real.read() : nil
            }
            func add(_ record: [UInt8]) -> Bool { real.add(record) }
        }
        let store = MemoryStore()
        let winner = sealer(store)
        _ = try winner.seal([])
        #expect(try winner.unseal(sealer(Late(real: store)).seal([7])) == [7])
    }

    @Test func `data that was changed, cut short or sealed by another is damaged`() throws {
        let pairs: [(any Sealing, any Sealing)] = [
            (sealer(MemoryStore()), sealer(MemoryStore())), (try Wallet.inMemory(), try Wallet.inMemory()),
        ]
        for (own, other) in pairs {
            let sealed = try own.seal([1, 2, 3])
            #expect(failure { try own.unseal(other.seal([1, 2, 3])) }?.code == .damaged)
            for index in sealed.indices {
                var changed = sealed
                changed[index] ^= 1
                #expect(failure { try own.unseal(changed) }?.code == .damaged)
                #expect(failure { try own.unseal(Array(sealed[..<index])) }?.code == .damaged)
            }
        }
    }
}

struct StoredKeyTests {
    struct SessionKey: GenericPasswordKey, Equatable {
        static let storedTypeName = "session key"
        var bytes = Array("0123456789abcdef0123456789abcdef".utf8)
        init() {}
        init(rawRepresentation: UnsafeRawBufferPointer) { bytes = Array(rawRepresentation) }
        func rawRepresentation() throws -> SecretBytes { try SecretBytes(copying: bytes) }
    }

    @Test(arguments: NISTCurve.allCases)
    func `a NIST key comes back as it was stored`(curve: NISTCurve) throws {
        let (wallet, key) = (try Wallet.inMemory(), try NISTPrivateKey(curve: curve))
        try wallet.storeKey(key, label: "peer")
        #expect(try wallet.storedKey(NISTPrivateKey.self, label: "peer")?.decrypt(key.publicKey.encrypt([9])) == [9])
    }

    @Test func `absence, a wrong type and a duplicate are three different things`() throws {
        let bench = try Bench()
        #expect(try bench.wallet.storedKey(SessionKey.self, label: "a") == nil)
        try bench.wallet.storeKey(SessionKey(), label: "a")
        #expect(try bench.reopen().storedKey(SessionKey.self, label: "a") == SessionKey())
        #expect(failure { try bench.wallet.storedKey(SecretBytes.self, label: "a") }?.code == .badInput)
        #expect(failure { try bench.wallet.storedKey(NISTPrivateKey.self, label: "a") }?.code == .badInput)
        #expect(failure { try bench.wallet.storeKey(SessionKey(), label: "a") }?.code == .exists)
        let bytes = try bench.allBytes()
        #expect(
            ![SessionKey().bytes, Array(SessionKey().bytes.base64.utf8.prefix(20))].contains { bytes.contains($0) })
    }

    @Test func `a deleted key cannot be put back`() throws {
        let bench = try Bench()
        try bench.wallet.storeKey(SessionKey(), label: "a")
        let item = try bench.data(.stored, "a")
        #expect(try bench.wallet.deleteStoredKey(label: "a"))
        #expect(try !bench.wallet.deleteStoredKey(label: "a"))
        #expect(try bench.wallet.storedKey(SessionKey.self, label: "a") == nil)
        try bench.overwrite(.stored, "a", with: item)
        #expect(failure { try bench.wallet.storedKey(SessionKey.self, label: "a") }?.code == .damaged)
    }
}
