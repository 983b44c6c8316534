#if Postgres
    import CofferEncoding
    import CofferSystem

    extension PostgresDatabase {
        /// Warns of each server setting under which a commit that was reported as durable can still be lost.
        func unsafeSettings() throws -> [Finding] {
            // `reset_val` is what the server gave this session, before Coffer turned `synchronous_commit` on.
            let settings = try rows(
                PostgresQuery(
                    """
                    SELECT current_setting('fsync'), current_setting('full_page_writes'),
                        (SELECT reset_val FROM pg_settings WHERE name = 'synchronous_commit'),
                        current_setting('synchronous_standby_names'),
                        (SELECT count(*) FROM pg_class WHERE relpersistence <> 'p' AND pg_table_is_visible(oid)
                            AND relname IN ('coffer_item', 'coffer_entry', 'coffer_tag'))
                    """)
            ).single()
            let commit = try settings.text(2)
            let hasStandby = try !settings.text(3).isEmpty
            var findings: [Finding] = []
            func warn(_ message: String, _ hint: String) { findings.append(Finding(.warning, message, hint: hint)) }
            if try settings.text(0) == "off" {
                warn("PostgreSQL has fsync off, so a power cut can lose keys and journal entries", "set fsync = on")
            }
            if try settings.text(1) == "off" {
                warn(
                    "PostgreSQL has full_page_writes off, so a power cut can corrupt the tables",
                    "set full_page_writes = on, unless the file system never tears a page")
            }
            if commit == "off" {
                warn(
                    "PostgreSQL has synchronous_commit off; Coffer turns it on for its own connections",
                    "set synchronous_commit = on for the server or the role")
            } else if hasStandby, commit == "local" || commit == "remote_write" {
                warn(
                    "PostgreSQL has synchronous_commit = \(commit), so a failover can lose keys and journal entries",
                    "set synchronous_commit = on for the server or the role")
            }
            if try settings.integer(4) > 0 {
                warn("one of Coffer's tables is unlogged, so a crash empties it", "run ALTER TABLE … SET LOGGED")
            }
            return findings
        }

        func diagnose() throws -> [Finding] {
            let hasTables = try hasTables()
            if hasTables { try checkVersion() }
            let facts = try rows(
                PostgresQuery(
                    """
                    SELECT current_setting('server_version'), current_setting('is_superuser'),
                        current_setting('synchronous_standby_names'), (SELECT count(*) FROM pg_stat_replication)
                    """)
            ).single()
            let tables = hasTables ? "has Coffer's tables" : "has none of Coffer's tables yet"
            var findings = [
                Finding(.fine, "\(server.uri) runs PostgreSQL \(try facts.text(0).printable) and \(tables)")
            ]
            findings += try server.uri.findings() + unsafeSettings()
            if try facts.text(1) == "on" {
                findings.append(
                    Finding(
                        .warning, "the role is a superuser", hint: "connect as a role that owns only Coffer's tables"))
            }
            switch (waitsForStandby: try !facts.text(2).isEmpty, hasStandby: try facts.integer(3) > 0) {
            case (false, true):
                findings.append(
                    Finding(
                        .warning, "replication is asynchronous, so a failover can lose keys and journal entries",
                        hint: "name the standby in synchronous_standby_names"))
            case (true, false):
                findings.append(
                    Finding(
                        .problem, "commits wait for a synchronous standby, and none is connected",
                        hint: "start the standby"))
            default: break
            }
            return findings
        }
    }
#endif
