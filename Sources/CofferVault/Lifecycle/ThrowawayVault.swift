import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// A real wallet on any back end, in a temporary folder, that leaves nothing behind.
package final class ThrowawayVault: Sendable {
    package let vault: Vault
    private let folder: String

    /// `pin` is read only for a PKCS#11 token. Any other enclave gets a random passphrase.
    package init(enclave: EnclaveSpec, keychain: KeychainSpec, pin: Passphrase) throws {
        let folder = try Path.makeTemporaryFolder()
        do {
            vault = try Vault.create(
                in: WalletDirectory(folder: folder),
                passphrase: enclave.kind == .pkcs11 ? pin : Passphrase(.random(count: 32)),
                recoveryFile: nil,
                options: WalletOptions(enclave: enclave, keychain: keychain, kdfCost: .low))
        } catch {
            try? Path.remove(folder)
            throw error
        }
        self.folder = folder
    }

    /// Removes every key and all that was recorded about it, so that one use cannot affect the next. Returns a fresh
    /// name for the next key, since the journal remembers the old names.
    package func empty() throws -> String {
        let names = try ItemKind.allCases.filter { $0 != .manifest }.flatMap {
            try vault.records.keychain.list(service: $0.service, after: "", limit: 1 << 20).map(\.name)
        }
        try vault.records.edit { _, edit in edit.changes = names.map(ItemChange.remove) }
        return "fixture-\(try vault.journal.head().sequence)"
    }

    /// Removes the enclave key, the items and the folder. Each step is tried even if an earlier one failed.
    package func destroy() throws {
        let results = [
            Result {
                guard let label = try vault.records.directory.machine().current?.label else { return }
                try vault.access.current.source?.enclave.destroyKey(label: label)
            },
            Result { try vault.storage.erase() },
            Result { try Path.remove(folder) },
        ]
        for result in results { try locating("removing the throwaway wallet", result.get) }
    }
}
