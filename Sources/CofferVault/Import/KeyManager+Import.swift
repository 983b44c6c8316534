import CofferCrypto
import CofferJournal
import CofferKeyFiles
import CofferRecords

extension KeyManager {
    /// Stores a key unless it lacks the `expected` address, and returns the path at which that was found.
    package func importKey(
        _ imported: ImportedKey, named name: String, isExportable: Bool, expecting expected: ExpectedAddress?
    ) throws -> (key: Key, path: DerivationPath?) {
        let path = try expected?.path(in: imported)
        if expected == nil { try imported.checkStatedAddresses() }
        let draft = try KeyDraft(name: name, imported, isExportable: isExportable)
        return (try store([draft], action: .keyImport)[0].get(), path)
    }
}

extension KeyDraft {
    init(name: String, _ imported: ImportedKey, isExportable: Bool) throws {
        try self.init(
            name: name, secret: imported.secret, isExportable: isExportable, isCompressed: imported.isCompressed)
    }
}
