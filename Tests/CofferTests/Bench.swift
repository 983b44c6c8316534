import CofferSystem
import CofferTestSupport

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A wallet on disk with a recovery file, and the means to reach behind its back.
final class Bench: Sendable {
    let temporary: TemporaryFolder
    let wallet: Wallet

    static let passphrase = secretPassphrase("correct horse")
    /// The key of EIP-155's example.
    static let exampleKey = String(repeating: "46", count: 32)

    init(keys: [String] = []) throws {
        temporary = try TemporaryFolder()
        wallet = try Wallet.create(
            folder: temporary["wallet"], passphrase: Self.passphrase, recoveryFile: temporary["recovery.pem"],
            options: WalletOptions(kdfCost: .low))
        for name in keys { try wallet.makeKey(named: name) }
    }

    var folder: String { temporary["wallet"] }
    func recoveryKey() throws -> RecoveryKey { try RecoveryKey(files: [temporary["recovery.pem"]]) }

    /// The wallet as another process would have it.
    func reopen(_ passphrase: Passphrase = Bench.passphrase) throws -> Wallet {
        try Wallet.open(folder: folder, passphrase: passphrase)
    }

    func data(_ kind: ItemKind, _ account: String) throws -> [UInt8] {
        try wallet.vault.records.keychain.read(kind.name(account)) ?? []
    }

    /// Writes to the keychain as someone without the authentication key could.
    func overwrite(_ kind: ItemKind, _ account: String, with data: [UInt8]?) throws {
        let name = kind.name(account)
        _ = try wallet.vault.records.keychain.write(
            [data.map { .put(Item(name: name, label: "", data: $0)) } ?? .remove(name)], expecting: [])
    }

    func runOnJournal(_ statement: String) throws {
        try shell(
            "python3 -c \"import sqlite3; sqlite3.connect('\(folder)/journal.sqlite').executescript('\(statement)')\"")
    }

    /// Every byte of every file of the wallet.
    func allBytes() throws -> [UInt8] {
        // Closing a database would drop this process's locks on it, so another process makes the copy.
        try shell("cat '\(folder)'/* > '\(temporary["dump"])'")
        return try File(path: temporary["dump"]).readAll(limit: .psbt)
    }
}

func secret(_ text: String) throws -> SecretBytes { try SecretBytes(copying: text.utf8) }
func secretPassphrase(_ text: String) -> Passphrase { Passphrase { try secret(text) } }

func shell(_ script: String) throws {
    let arguments = ["sh", "-c", script].map { $0.withCString(strdup) } + [nil]
    defer { for argument in arguments { free(argument) } }
    var (child, status): (pid_t, Int32) = (0, 0)
    guard posix_spawn(&child, "/bin/sh", nil, nil, arguments, environ) == 0, waitpid(child, &status, 0) == child,
        status == 0
    else { throw CofferError(.failed, "the script failed: \(script)", hint: "") }
}

/// Signs along the engine's whole way with no chain involved, and gives the key that the signature recovers to.
private struct BareRequest: SigningRequest {
    typealias Output = PublicKey?

    let reference: String
    let claimed: PublicKey?

    func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<PublicKey?> {
        let (digest, record) = (SHA256.hash([]), try context.vault.catalog.record(of: reference, in: snapshot))
        let request = DigestRequest(
            digest: digest, scheme: .recoverableECDSA, path: .root, publicKey: claimed ?? record.key.publicKey)
        let job = SigningJob(JournalAction("test"), intent: .createKey, parts: [(record, [request])]) {
            ($0[0][0].signer(of: digest), digest.description)
        }
        return SigningPlan(jobs: [job], payload: { RequestPayload(json: ["action": "test"]) })
    }
}

extension RotationReport {
    var wallet: Wallet { Wallet(vault) }
}

extension RestoreReport {
    var wallet: Wallet { Wallet(vault) }
}

extension Wallet {
    @discardableResult
    func signer(_ reference: String, claiming claimed: PublicKey? = nil) throws -> PublicKey? {
        try engine.perform(BareRequest(reference: reference, claimed: claimed), as: .operator)
    }

    func entries() throws -> [JournalEntry] {
        var entries: [JournalEntry] = []
        try forEachJournalEntry { entries.append($0) }
        return entries
    }
}
