import CofferEncoding
import CofferStorage
import CofferSystem
import CofferTestSupport
import Testing

struct KeychainSpecTests {
    @Test(arguments: [
        ("sqlite", "sqlite"), (" SQLite\r\n", "sqlite"), ("secret-service", "secret-service"), ("apple", "apple"),
        ("POSTGRESQL://Me:Pass@db/Name\n", "postgresql://Me:Pass@db/Name"),
    ])
    func `a spec as people type it is stored in one spelling`(typed: String, stored: String) throws {
        #expect(try KeychainSpec(parsing: typed).text == stored)
        #expect(try KeychainSpec(parsing: typed) == KeychainSpec(parsing: stored))
    }

    @Test(arguments: [
        ("postgresql://", "postgresql://"),
        ("postgres://me:hunter2@a:5432,[::1]:5433/db", "postgres://me@a:5432,[::1]:5433/db"),
        ("postgresql://:hunter2@a/db", "postgresql://a/db"),
        ("postgresql://me:hun:ter%402@%2Frun%2Fpostgresql/db", "postgresql://me@%2Frun%2Fpostgresql/db"),
        ("postgresql://a/db?pass%77ord=hunter2&sslpassword=hunter2", "postgresql://a/db"),
        ("postgresql://a:5432/db?sslmode=require&user=me@corp&password=hun@ter2", "postgresql://a:5432/db"),
    ])
    func `a description has no password`(uri: String, shown: String) throws {
        let spec = try KeychainSpec(parsing: uri)
        #expect(spec.description == shown)
        #expect(spec.text == uri)
    }

    @Test(arguments: [
        "", "sqlite:hunter2", "mysql://me:hunter2@db", "postgress://me:hunter2@db", "postgresql:/me:hunter2@db",
        "host=db password=hunter2", "postgresql://me:hunter2", "postgresql://me:x@hunter2@db",
        "postgresql://me:12/hunter2@db", "postgresql://me:x?hunter2@db", "postgresql://db?password=x@hunter2",
        "postgresql://me:hunter2@db\u{0}/x", "postgresql://me@db:1/x&password=hunter2",
        "postgresql://me@db:1/x;password=hunter2", "postgresql://db/x password=hunter2",
        "postgresql://db&password=hunter2", "postgresql://me;password=hunter2@db", "postgresql://db/x#password=hunter2",
        "postgresql://db/x%3Fpassword%3Dhunter2", "postgresql://db/x&password:hunter2",
    ])
    func `an unknown or ambiguous spec is refused without its password`(text: String) throws {
        let error = try #require(failure { try KeychainSpec(parsing: text) })
        #expect(error.code == .usage)
        #expect(!error.description.has("hunter2"))
    }

    @Test func `a misspelt keychain gets a suggestion`() {
        #expect(failure { try KeychainSpec(parsing: "secretservice") }?.hint == "did you mean secret-service?")
        #expect(failure { try KeychainSpec(parsing: "postgres") }?.hint.has("postgresql://") == true)
    }

    static let hasPostgres = KeychainSpec.Kind.inThisBuild.contains(.postgresql)

    @Test(
        .enabled(if: hasPostgres),
        arguments: [
            "me:hunter2@db/x", ":hunter2@/x", "db/x?password=hunter2", "db?pass%77ord=hunter2",
            "db?sslpassword=hunter2",
        ])
    func `a new wallet takes no password in its URI, however it is spelt`(uri: String) throws {
        let error = try #require(failure { try KeychainSpec(parsing: "postgresql://" + uri).forNewWallet() })
        #expect(error.code == .refused)
        #expect(!error.description.has("hunter2"))
    }

    @Test(
        .enabled(if: hasPostgres),
        arguments: [
            ("db/x", "?"), ("192.0.2.1", "?"), ("[2001:db8::1]/x", "?"), ("localhost,db/x", "?"),
            ("127.0.0.1.test", "?"),
            ("/x?host=db", "&"), ("localhost/x?hostaddr=192.0.2.1", "&"), ("/x?service=s", "&"), ("db/x?", ""),
            ("db/x?application_name=sslmode%3Ddisable", "&"), ("db/x?sslmode=require", nil), ("localhost/x", nil),
            ("me@127.0.0.2:5433,[::1]/x", nil), ("%2Frun%2Fpostgresql/x", nil), ("/x?host=/run/postgresql", nil),
        ] as [(String, String?)])
    func `a new wallet verifies a server that may be on another host`(uri: String, separator: String?) throws {
        let text = "postgresql://" + uri
        #expect(
            try KeychainSpec(parsing: text).forNewWallet().text == text
                + (separator.map { $0 + "sslmode=verify-full" } ?? ""))
    }

    @Test func `a keychain that is not in the build says what is missing, and makes nothing`() throws {
        let folder = try TemporaryFolder()
        for (text, missing) in [("postgresql://", "Postgres"), ("secret-service", "SecretService"), ("apple", "macOS")]
        {
            let spec = try KeychainSpec(parsing: text)
            #expect(spec.kind.leftOut.message.has(missing))
            if KeychainSpec.Kind.inThisBuild.contains(spec.kind) { continue }
            #expect(
                failure { try spec.open(folder: folder["w"], walletID: newWalletID(), create: true) }
                    == spec.kind.leftOut)
            #expect(spec.diagnose(folder: nil).map(\.level) == [.problem])
        }
        #expect(try Path.names(in: folder.path).isEmpty)
    }
}
