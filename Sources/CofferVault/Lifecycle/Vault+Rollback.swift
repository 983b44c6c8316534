import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

extension Vault {
    /// Accepts a keychain that was put back to an earlier time on purpose, as by restoring its database.
    ///
    /// Whatever was withdrawn since then is in force again: revoked clients, disabled keys, an older policy. So the
    /// caller names the `generation` that they expect to find, and must withdraw those again.
    package static func acceptRollback(folder: String, passphrase: Passphrase, generation: Int) throws -> Vault {
        let directory = WalletDirectory(folder: folder)
        return try directory.exclusively {
            let machine = try directory.machine()
            let storage = try directory.storage(for: machine)
            let unlocked = try UnlockedKey(currentOf: machine, passphrase: passphrase)
            let data = try storage.keychain.manifestData()
            guard let entry = try Manifest.unverified(data).enclaveKey(unlocked.id), entry.isActive,
                let authentication = try entry.authenticationKey(unsealedBy: unlocked, walletID: machine.walletID)
            else {
                throw CofferError(
                    .locked, "the keychain is from before this machine had its enclave key",
                    advice:
                        "\(.join) in a new folder, and then approve it from another machine or \(.recover)"
                )
            }
            var manifest = try authentication.record(Manifest.self, account: Manifest.name.account, data: data)
            guard manifest.generation == generation else {
                throw CofferError(
                    .refused, "the manifest is of generation \(manifest.generation), not \(generation)",
                    hint: "check that the keychain is the one that you restored")
            }

            // The manifest moves past all that was seen, and no machine's file moves back: so the manifests of the lost
            // stretch, which are still authentic, stay too old to be put back.
            let journalled = try CheckedJournal(reader: storage.journal, authentication: authentication).last()?
                .generation
            manifest.generation = max(generation, machine.generation, journalled ?? 0) + 1
            // The manifest holds the entry until the journal does, so no stop leaves the change unrecorded.
            let details: JSON = ["found": .integer(generation), "pinned": .integer(machine.generation)]
            manifest.unjournalled.append(
                UnjournalledChange(
                    generation: manifest.generation, time: WallClock.milliseconds,
                    entries: [try JournalDraft(.walletRepin, by: .operator, details: details).stored()]))
            guard
                try storage.keychain.write(
                    [.put(authentication.item(manifest))], expecting: [Expectation(Manifest.name, holds: data)])
            else {
                throw CofferError(.failed, "the manifest changed meanwhile", hint: "run the command again")
            }
            let vault = try open(directory, storage: storage, machine: machine, with: unlocked, passphrase: passphrase)
            // A database that holds both is restored whole, so its journal has gone back too.
            if (try? vault.journal.time()) == nil { try vault.journal.acceptRollback(by: .operator) }
            try vault.journal.writeOwedEntries()
            return vault
        }
    }
}
