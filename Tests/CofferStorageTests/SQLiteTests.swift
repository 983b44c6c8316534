import CofferEncoding
import CofferSystem
import CofferTestSupport
import Testing

@testable import CofferStorage

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

struct SQLiteTests {
    let folder: TemporaryFolder

    init() throws {
        folder = try TemporaryFolder()
    }

    func open(create: Bool = false) throws -> Storage {
        try KeychainSpec.sqlite.open(folder: folder.path, walletID: "", create: create)
    }

    func connect(_ file: String = "keychain.sqlite") throws -> SQLiteConnection {
        try SQLiteConnection(path: folder[file], name: file, timeout: .seconds(60))
    }

    func contents() throws -> [String: [UInt8]] {
        try Path.names(in: folder.path).reduce(into: [:]) { $0[$1] = try File(path: folder[$1]).readAll(limit: .psbt) }
    }

    @Test func `every file is its owner's alone, and commits are durable`() throws {
        let storage = try open(create: true)
        try storage.keychain.put(item("a"))
        try storage.journal.appendNext()
        let names = try Path.names(in: folder.path)
        #expect(
            names
                == ["journal", "keychain"].flatMap { file in
                    ["", "-lock", "-shm", "-wal"].map { "\(file).sqlite\($0)" }
                })
        #expect(try names.allSatisfy { try Path.status(of: folder[$0])?.permissions == 0o600 })
        let settings = try SQLiteDatabase(SQLiteJournal.schema, at: .folder(folder.path, create: false)).write {
            try $0.first(
                "SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_secure_delete, pragma_trusted_schema"
            ) {
                (0..<4).map($0.text)
            }
        }
        #expect(settings == ["wal", "2", "1", "0"])
        withExtendedLifetime(storage) {}
    }

    @Test func `a missing file is damaged, and nothing is made in its place`() throws {
        #expect(failure { try open() }?.code == .damaged)
        #expect(try contents().isEmpty)
        _ = try open(create: true)
        try Path.remove(folder["journal.sqlite"])
        let before = try contents()
        #expect(failure { try open() }?.code == .damaged)
        #expect(try contents() == before)
    }

    @Test(arguments: [("PRAGMA user_version = 2", "newer Coffer"), ("PRAGMA application_id = 7", "not a Coffer")])
    func `a newer or foreign file is damaged, and is left as it is`(change: String, cause: String) throws {
        _ = try open(create: true)
        try connect().execute(change)
        let before = try contents()
        for create in [false, true] {
            let error = failure { try open(create: create) }
            #expect(error?.code == .damaged && error?.message.has(cause) == true)
        }
        #expect(try contents() == before)
    }

    @Test func `a file that is cut short or overwritten is damaged, not empty`() throws {
        try open(create: true).keychain.put((0..<200).map { item("\($0)", String(repeating: "x", count: 500)) })
        let whole = try #require(try contents()["keychain.sqlite"])
        let blanked: ArraySlice<UInt8> = whole[..<4096] + [UInt8](repeating: 0, count: whole.count - 4096)
        for broken in [[], whole[..<50], whole[..<(whole.count / 2)], blanked, whole.map { ~$0 }[...]] {
            try AtomicFile.replace(folder["keychain.sqlite"]) { try $0.write(Array(broken)) }
            #expect(failure { try open().keychain.text("199") }?.code == .damaged)
            #expect(KeychainSpec.sqlite.diagnose(folder: folder.path).map(\.level) == [.fine, .problem, .fine])
        }
    }

    @Test func `rows and schemas changed by SQL are damaged or have no effect`() throws {
        let storage = try open(create: true)
        try connect().execute("CREATE TRIGGER swallow BEFORE INSERT ON item BEGIN SELECT RAISE(IGNORE); END")
        try storage.keychain.put(item("a"))
        #expect(try storage.keychain.text("a") == "data")
        try connect().execute("UPDATE item SET account = CAST(account AS BLOB)")
        #expect(failure { try storage.keychain.forEachPage(of: "coffer.key") { _ in } }?.code == .damaged)
        try connect().execute("DROP TABLE item")
        #expect(failure { try storage.keychain.text("a") }?.code == .damaged)
        try storage.journal.appendNext(tag: [1])
        try connect("journal.sqlite").execute("DELETE FROM entry")
        #expect(failure { try storage.journal.newestRows(tagged: [[1]]) }?.code == .damaged)
    }

    @Test func `a file that was deleted while open takes no more commits`() throws {
        let storage = try open(create: true)
        try storage.journal.appendNext()
        try Path.remove(folder["journal.sqlite"])
        #expect(failure { try storage.journal.appendNext() }?.code == .damaged)
    }

    @Test func `many who create at once, after one who was stopped, share one store`() throws {
        try AtomicFile.create(folder["keychain.sqlite"]) { _ in }
        try onThreads(8) { _ in try open(create: true).journal.appendNext() }
        #expect(try open().journal.last() == row(8))
    }

    @Test(.enabled(if: isInstalled("python3") || isCI, "needs python3"))
    func `opening a store again does not drop the locks that keep its log`() throws {
        let storage = try open(create: true)
        try storage.keychain.put(item("a"))
        _ = try open(create: true)
        // A process that believes it is the last one deletes the log when it closes.
        let script =
            "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); print(*c.execute('SELECT account FROM item')); c.close()"
        #expect(try run(["python3", "-c", script, folder["keychain.sqlite"]]) == "('a',)")
        #expect(try Path.status(of: folder["keychain.sqlite-wal"]) != nil)
        withExtendedLifetime(storage) {}
    }

    @Test func `after a scrub no file holds what was removed or replaced, though others read`() throws {
        let keychain = try open(create: true).keychain
        var random = SeededRandom(seed: 5)
        func version(_ mark: String, of index: Int) -> Item {
            item("\(index * 7919 % 1500)", String(repeating: mark, count: random.int(10...200)))
        }
        for mark in ["OLDER-", "OLD-"] { try keychain.put((0..<1500).map { version(mark, of: $0) }) }
        let changes = (0..<1500).map {
            $0 % 3 == 0 ? ItemChange.remove(name("\($0 * 7919 % 1500)")) : .put(version("new-", of: $0))
        }
        let reader = try connect()
        try reader.execute("BEGIN; SELECT count(*) FROM item")
        #expect(try keychain.write(changes, expecting: []))
        #expect(try contents().values.contains { $0.has(Array("OLD".utf8)) })
        let scrub = Background { try keychain.scrub() }
        usleep(100_000)
        try reader.execute("COMMIT")
        try scrub.join()
        #expect(try !contents().values.contains { $0.has(Array("OLD".utf8)) })
        #expect(try keychain.count(service: "coffer.key") == 1000)
        withExtendedLifetime(reader) {}
    }

    @Test func `a writer that never rests lets others in, and its log stays short under readers`() throws {
        let service = try open(create: true).journal
        let isDone = Lock(false)
        let readers = (0..<3).map { _ in
            Background { while !isDone.withLock({ $0 }) { _ = try service.rows(after: 0, limit: 50) } }
        }
        let writer = Background {
            while !isDone.withLock({ $0 }) {
                try service.append { last, _ in
                    JournalBatch(rows: [
                        JournalRow(sequence: (last?.sequence ?? 0) + 1, data: [UInt8](repeating: 1, count: 1 << 16))
                    ])
                }
            }
        }
        defer {
            isDone.withLock { $0 = true }
            for thread in readers + [writer] { #expect(failure(of: thread.join) == nil) }
        }
        for _ in 0..<20 { try open().journal.appendNext(tag: [1]) }
        try eventually { try service.last()?.sequence ?? 0 > 1000 }
        #expect(try #require(try Path.status(of: folder["journal.sqlite-wal"])).size < 32 << 20)
    }

    @Test func `a writer gives up on a lock that is never released, and works afterwards`() throws {
        let location = SQLiteDatabase.Location.folder(folder.path, create: true)
        let database = try SQLiteDatabase(SQLiteKeychain.schema, at: location, timeout: .milliseconds(100))
        let shell = try connect()
        try shell.execute("BEGIN IMMEDIATE")
        #expect(failure { try database.write { _ in } }?.message.has("locked for too long") == true)
        try shell.execute("COMMIT")
        #expect(try database.write { _ in true })
    }

    @Test func `a write that finds no room fails whole, and the next one works`() throws {
        let database = try SQLiteDatabase(SQLiteJournal.schema, at: .folder(folder.path, create: true))
        try database.write { try $0.execute("PRAGMA max_page_count = 20") }
        let error = failure {
            try database.write {
                try $0.execute("INSERT INTO entry VALUES (1, ''); INSERT INTO entry VALUES (2, zeroblob(1e6))")
            }
        }
        #expect(error?.code == .failed && error?.hint.has("free some space") == true)
        #expect(try database.write { try $0.first("SELECT count(*) FROM entry") { $0.integer(0) } } == 0)
    }

    @Test func `nothing is stored after an error that undid the transaction, though the error was caught`() throws {
        let database = try SQLiteDatabase(SQLiteJournal.schema, at: .folder(folder.path, create: true))
        let error = failure {
            try database.write {
                try? $0.run("INSERT OR ROLLBACK INTO entry VALUES (1, NULL)")
                try? $0.execute("INSERT INTO entry VALUES (2, '')")
                try $0.run("INSERT INTO entry VALUES (3, '')")
            }
        }
        #expect(error?.code == .failed)
        #expect(try database.write { try $0.first("SELECT count(*) FROM entry") { $0.integer(0) } } == 0)
    }

    @Test func `a statement that gives a row and then cannot commit is an error`() throws {
        let connection = try SQLiteConnection(path: nil, name: "memory", timeout: .zero)
        try connection.execute(
            "PRAGMA foreign_keys = ON; CREATE TABLE t (a PRIMARY KEY, b REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
        #expect(try connection.first("INSERT INTO t VALUES (1, 1) RETURNING a") { $0.integer(0) } == 1)
        #expect(failure { try connection.first("INSERT INTO t VALUES (2, 9) RETURNING a") { $0.integer(0) } } != nil)
    }

    @Test func `the doctor warns of a file that others can read`() throws {
        _ = try open(create: true)
        #expect(KeychainSpec.sqlite.diagnose(folder: folder.path).map(\.level) == [.fine, .fine, .fine])
        chmod(folder["journal.sqlite"], 0o640)
        let warnings = KeychainSpec.sqlite.diagnose(folder: folder.path).filter { $0.level == .warning }
        #expect(warnings.map { $0.message.has("journal.sqlite") } == [true])
    }
}
