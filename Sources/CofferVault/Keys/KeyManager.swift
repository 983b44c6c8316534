import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSecrets
import CofferSystem

/// Makes, imports, rotates, disables, deletes and exports keys, and journals each change.
package struct KeyManager: Sendable {
    let records: RecordStore
    let journal: Journal
    let catalog: KeyCatalog
    let access: EnclaveAccess
    let keeper: BackupKeeper
    let principal: Principal

    /// Makes a key from the system's randomness. It is durable, and was unwrapped once, before this returns.
    ///
    /// `rule` throws unless the key may be made under the manifest that it is stored with, and names the rule for it.
    package func makeKey(named name: String, kind: Key.Kind, isExportable: Bool, rule: (Snapshot) throws -> String?)
        throws -> Key
    {
        let draft = try KeyDraft(name: name, secret: .random(isHD: kind == .hd), isExportable: isExportable)
        return try store([draft], action: .keyNew, rule: rule)[0].get()
    }

    /// Makes the keys `NAME-1` to `NAME-count`, and hands each to `made` once it is durable. If one of the names is
    /// taken, none is made.
    package func makeKeys(
        named name: String, count: Int, kind: Key.Kind = .single, isExportable: Bool = false, made: (Key) throws -> Void
    ) throws {
        guard (1...1_000_000).contains(count) else {
            throw CofferError(.badInput, "cannot make \(count.counted("key"))", hint: "ask for 1 to 1000000")
        }
        try checkedName("\(checkedName(name, of: "key"))-\(count)", of: "key")
        try records.withSnapshot { snapshot in
            for name in (1...count).lazy.map({ "\(name)-\($0)" }) {
                guard let version = snapshot.manifest.history(of: name).newest else { continue }
                if try catalog.record(named: name, version: version, in: snapshot) != nil {
                    throw CofferError.nameTaken(name)
                }
            }
        }
        for start in stride(from: 1, through: count, by: KeyDraft.batchSize) {
            let drafts = try Parallel.map(Array(start...min(count, start + KeyDraft.batchSize - 1))) {
                try KeyDraft(name: "\(name)-\($0)", secret: .random(isHD: kind == .hd), isExportable: isExportable)
            }
            for result in try store(drafts, action: .keyNew) { try made(result.get()) }
        }
    }

    /// Stores a fresh key of the same kind as the next version of a name.
    package func rotateKey(named name: String) throws -> Key {
        let old = try records.withSnapshot { try catalog.record(of: checkedName(name, of: "key"), in: $0).key }
        let draft = try KeyDraft(name: name, secret: .random(isHD: old.kind == .hd), isExportable: old.isExportable)
        return try store([draft], action: .keyRotate)[0].get()
    }
}

extension CofferError {
    static func nameTaken(_ name: String) -> CofferError {
        CofferError(
            .exists, "there is already a key \(name.quoted)", advice: "choose another name, or \(.rotateKey)")
    }
}
