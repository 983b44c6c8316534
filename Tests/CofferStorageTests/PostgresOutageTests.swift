#if Postgres
    import CofferEncoding
    import CofferSystem
    import CofferTestSupport
    import Testing

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    @testable import CofferStorage

    @Suite(.enabled(if: PostgresCluster.isInstalled, "needs the PostgreSQL server"))
    struct PostgresOutageTests {
        let cluster: PostgresCluster

        init() throws {
            cluster = try PostgresCluster()
        }

        @Test func `a server that is away fails every call, and the first call after its return works`() throws {
            let (busy, idle) = (try cluster.open(), try cluster.open())
            try busy.keychain.put(item("a"))
            try busy.journal.appendNext()
            try cluster.control(["stop"])
            #expect(failure { try busy.keychain.text("a") }?.code == .failed)
            #expect(failure { try busy.journal.appendNext() }?.code == .failed)
            #expect(try cluster.diagnose().map(\.level) == [.problem])
            try cluster.control(["start"])
            #expect(try busy.keychain.text("a") == "data")
            try idle.journal.appendNext()
            #expect(try busy.journal.rows(after: 0, limit: 9) == [row(1), row(2)])
        }

        @Test(arguments: [false, true])
        func `an append that loses its connection, and so its lock, is not tried again`(reads: Bool) throws {
            let journal = try cluster.open().journal
            var runs = 0
            let error = failure {
                try journal.append { _, reader in
                    runs += 1
                    try cluster.sql(
                        "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE usename = 'coffer'")
                    if reads { _ = try? reader.last() }
                    return JournalBatch(rows: [row(1)])
                }
            }
            #expect(error?.code == .failed && runs == 1)
            #expect(try journal.last() == nil)
        }

        @Test func `a server that hangs fails in time, and one that is stuck in an append loses its lock`() throws {
            let storage = try cluster.open(timeout: .seconds(5))
            let backend = try #require(
                pid_t(try cluster.sql("SELECT pid FROM pg_stat_activity WHERE usename = 'coffer'")))
            kill(backend, SIGSTOP)
            let error = failure { try storage.keychain.text("a") }
            kill(backend, SIGCONT)
            #expect(error?.message.has("did not answer in time") == true)

            let other = try cluster.open().journal
            let stuck = failure {
                try storage.journal.append { _, _ in
                    try other.appendNext(tag: [1])
                    return JournalBatch(rows: [JournalRow(sequence: 1, data: [])])
                }
            }
            #expect(stuck?.code == .failed)
            #expect(try other.rows(after: 0, limit: 9) == [row(1)])
        }

        @Test func `a commit that no synchronous standby confirmed is no success`() throws {
            let journal = try cluster.open(cluster.uri + "?options=-cclient_min_messages%3Derror").journal
            try cluster.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
            try cluster.control(["stop"])
            try cluster.control(["start"])
            #expect(try cluster.diagnose().map(\.level) == [.fine, .problem])
            for (function, cause) in [
                ("pg_cancel_backend", "no synchronous standby"), ("pg_terminate_backend", "unknown whether"),
            ] {
                let append = Background { failure { try journal.appendNext() } }
                try eventually {
                    try cluster.sql("SELECT \(function)(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "t"
                }
                #expect(try append.join()?.message.has(cause) == true)
            }
            let impatient = try cluster.open(timeout: .seconds(5)).journal
            #expect(failure { try impatient.appendNext() }?.message.has("unknown whether") == true)
        }

        @Test func `a URI of two hosts finds the primary, and after a failover the standby with every row`() throws {
            let standby = try PostgresCluster(following: cluster)
            try eventually { try cluster.diagnose().contains { $0.message.has("asynchronous") } }
            try cluster.set("synchronous_standby_names", "*")
            try eventually { try cluster.sql("SELECT sync_state FROM pg_stat_replication") == "sync" }
            let hosts = "\(standby.address),\(cluster.address)"
            let storage = try cluster.open("postgresql://coffer:open-sesame@\(hosts)/coffer?target_session_attrs=any")
            try storage.keychain.put(item("a"))
            for _ in 0..<20 { try storage.journal.appendNext() }
            try cluster.control(["stop"])
            #expect(failure { try storage.keychain.text("a") }?.code == .failed)
            try standby.control(["promote"])
            try storage.journal.appendNext()
            #expect(try storage.journal.rows(after: 0, limit: 99) == (1...21).map(row))
            #expect(try storage.keychain.text("a") == "data")
        }
    }
#endif
