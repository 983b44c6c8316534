import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferKeyFiles
import CofferPolicy
import CofferRecords
import CofferSecrets
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// What became of one file or row of a batch.
public struct ImportReport: Sendable {
    /// The three ways in which it can end.
    @nonexhaustive
    public enum Outcome: Sendable {
        /// The key is now durable.
        case imported(Key)
        /// The wallet had the key already. `requestedName` is what the batch would have called it.
        case passedOver(Key, requestedName: String)
        /// Nothing was stored for it, and the batch went on.
        case failed(CofferError)
    }

    /// The file's name, or the row's line as in `line 7`.
    public let place: String
    /// How it ended.
    public let outcome: Outcome
    /// What a person should know of the key before funds arrive.
    public let warnings: [String]
}

// A batch is stored part by part, and passes over keys that the wallet has, so running it again finishes it.
extension KeyManager {
    package func importKeys(
        fromKeystoresIn path: String, passwords: KeystorePasswords, prefix: String, isExportable: Bool,
        progress: ProgressHandler?, report: (ImportReport) throws -> Void
    ) throws {
        try Self.check(prefix: prefix, longest: 21)
        let folder = try KeystoreFolder(path: path, passwords: passwords)
        let done = Lock(0)
        // A keystore takes about a second, so the parts are small: little is lost to a stop.
        let partSize = 16 * Parallel.cores
        for start in stride(from: 0, to: folder.names.count, by: partSize) {
            let entries = try Parallel.map(Array(folder.names[start...].prefix(partSize)), size: 1) { name in
                defer {
                    done.withLock {
                        $0 += 1
                        progress?($0, folder.names.count)
                    }
                }
                return try BatchEntry(place: name.printable) {
                    try open(name, in: folder, prefix: prefix, isExportable: isExportable)
                }
            }
            try store(entries, report: report)
        }
    }

    package func importKeys(
        fromTable path: String, password: SecretBytes?, prefix: String?, isExportable: Bool,
        progress: ProgressHandler?, report: (ImportReport) throws -> Void
    ) throws {
        if let prefix { try Self.check(prefix: prefix, longest: 62) }
        let file = try File(path: path)
        let total = try Self.countRows(in: file)
        let table = try KeyTable(file)
        var done = 0
        while case let rows = try table.nextPart(), !rows.isEmpty {
            let entries = try Parallel.map(rows, size: max(1, rows.count / 64)) { row in
                try BatchEntry(place: "line \(row.line)") {
                    try Self.open(row, password: password, prefix: prefix, isExportable: isExportable)
                }
            }
            try store(entries, report: report)
            done += rows.count
            progress?(done, total)
        }
    }

    /// A row without a name is named after its address: the one that it gives, or else the key's Ethereum address.
    private static func open(_ row: KeyRow, password: SecretBytes?, prefix: String?, isExportable: Bool) throws
        -> BatchEntry.State
    {
        let (imported, name, address) = try row.open(commonPassword: password)
        let expected = try address.map(ExpectedAddress.init)
        if let expected { try expected.path(in: imported) } else { try imported.checkStatedAddresses() }
        func nameByAddress() throws -> String {
            let start = "\(prefix ?? "key")-"
            if let expected, (start + expected.description).utf8.count <= 64 { return start + expected.description }
            try check(prefix: prefix ?? "key", longest: 21)
            let path: DerivationPath = if case .hd = imported.secret { .firstEthereumAddress } else { .root }
            return try start + EthereumAddress(imported.secret.key(at: path).publicKey()).description
        }
        let fullName = try name.map { name in prefix.map { "\($0)-\(name)" } ?? name } ?? nameByAddress()
        // An address that was found leaves no doubt of how the key is to be read.
        return .draft(
            try KeyDraft(name: fullName, imported, isExportable: isExportable),
            warnings: expected == nil ? imported.warnings : [])
    }

    private func open(_ file: String, in folder: KeystoreFolder, prefix: String, isExportable: Bool) throws
        -> BatchEntry.State
    {
        let keystore = try folder.keystore(named: file)
        let claimed = try keystore.address.map(EthereumAddress.init(bytes:))
        if let claimed,
            let key = try? records.withSnapshot({ try catalog.record(of: "\(prefix)-\(claimed)", in: $0).key }),
            key.ethereumAddress == claimed
        {
            return .settled(.passedOver(key, requestedName: key.name))
        }
        let imported = try ImportedKey(keystore, password: folder.password(ofFile: file, address: claimed))
        let address = EthereumAddress(try imported.secret.key.publicKey())
        return .draft(try KeyDraft(name: "\(prefix)-\(address)", imported, isExportable: isExportable))
    }

    /// Stores the drafts among the entries in one write.
    private func store(_ entries: [BatchEntry], report: (ImportReport) throws -> Void) throws {
        let drafts = entries.compactMap { if case .draft(let draft, _) = $0.state { draft } else { nil } }
        var results = try drafts.isEmpty ? [] : store(drafts, action: .keyImport)[...]
        for entry in entries {
            let outcome: ImportReport.Outcome =
                switch entry.state {
                case .settled(let outcome): outcome
                case .draft(let draft, _):
                    switch results.removeFirst() {
                    case .stored(let key): .imported(key)
                    case .duplicate(let key): .passedOver(key, requestedName: draft.name)
                    case .nameTaken(let name): .failed(.nameTaken(name))
                    }
                }
            let warnings: [String] = if case .draft(_, let warnings) = entry.state { warnings } else { [] }
            try report(ImportReport(place: entry.place, outcome: outcome, warnings: warnings))
        }
    }

    /// Zero for a pipe, which can be read only once. Counting also finds a broken table before any of it is stored.
    private static func countRows(in file: File) throws -> Int {
        guard file.size != nil else { return 0 }
        let start = try systemCall("read \(file.name)") { lseek(file.descriptor, 0, SEEK_CUR) }
        let table = try KeyTable(file)
        var count = 0
        while try table.next() != nil { count += 1 }
        try systemCall("read \(file.name)") { lseek(file.descriptor, start, SEEK_SET) }
        return count
    }

    private static func check(prefix: String, longest: Int) throws {
        guard prefix.utf8.count > longest || (try? checkedName(prefix, of: "key")) == nil else { return }
        throw CofferError(
            .badInput, "\(prefix.quoted) cannot begin the keys' names", hint: "use 1 to \(longest) of A-Z a-z 0-9 . _ -"
        )
    }
}

/// A file or row that has been read, and waits for its part to be stored.
private struct BatchEntry: Sendable {
    enum State {
        case draft(KeyDraft, warnings: [String] = [])
        case settled(ImportReport.Outcome)
    }

    let place: String
    let state: State

    /// What is wrong with one entry is reported for that entry. A lack of memory stops the batch.
    init(place: String, read: () throws -> State) throws {
        self.place = place
        do {
            state = try read()
        } catch let error where !CofferError(error).isOutOfSecretMemory {
            state = .settled(.failed(CofferError(error)))
        }
    }
}

extension KeyTable {
    /// As many rows as one write takes, or fewer if they are long: secret memory is scarce.
    fileprivate func nextPart() throws -> [KeyRow] {
        var (rows, size): ([KeyRow], Int) = ([], 0)
        while rows.count < KeyDraft.batchSize, size < 256 << 10, let row = try next() {
            rows.append(row)
            size += row.size
        }
        return rows
    }
}
