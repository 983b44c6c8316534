import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// A machine that asks to share the wallet. Only `enclaveKey.id` is proof of anything: compare it with what that
/// machine printed. The rest is what it says of itself.
package struct JoinRequest: Sendable {
    /// The enclave key that every key would be wrapped for.
    package let enclaveKey: EnclaveKeyInfo
    /// The machine's host name.
    package let host: String

    /// The name of the item that holds a request. That item has no MAC, since a joining machine has no authentication
    /// key yet.
    static func name(_ id: String) -> ItemName { ItemName(service: "coffer.request", account: id) }
}

extension Vault {
    /// Makes an enclave key on this machine for a wallet in a shared keychain, and returns the key's id. The wallet
    /// opens here once a machine that has it approves that id.
    package static func join(folder: String, walletID: String, passphrase: Passphrase, options: WalletOptions) throws
        -> String
    {
        guard let id = Hex.decode(walletID.trimmed), id.count == 16 else {
            throw CofferError(
                .badInput, "a wallet id has 32 hex digits",
                advice: "copy it from \(.status) on a machine that has the wallet")
        }
        let directory = WalletDirectory(folder: folder)
        let creation = WalletCreation(directory: directory, options: options, passphrase: passphrase)
        let keychain = try options.keychain.forNewWallet()
        let fresh = Machine(walletID: id.hex, keychain: keychain, cost: options.kdfCost, stage: .joining)
        func unfinished() throws -> Machine? {
            guard let machine = try directory.load(), machine.stage == .joining, machine.walletID == fresh.walletID,
                machine.keychain == fresh.keychain
            else {
                // Refuse a folder that holds another wallet. A journal file alone is allowed: it is what remains when a
                // wallet in the Secret Service or Apple's keychain loses its machine file, and joining is how to repair
                // that.
                if try directory.load() != nil || directory.holdsEmbeddedKeychain() { try creation.vacancy() }
                return nil
            }
            return machine
        }
        _ = try unfinished()
        try creation.prepareFolder()
        return try directory.exclusively {
            // The Secret Service and Apple's keychain hold no journal, so its file is made in the folder now.
            let storage = try directory.storage(for: fresh, create: options.keychain.kind != .sqlite)
            guard try storage.keychain.read(Manifest.name) != nil else {
                throw CofferError(
                    .notFound, "the keychain \(options.keychain) holds no wallet \(id.hex)",
                    hint: "check the keychain and the wallet id")
            }
            let earlier = try unfinished()
            if earlier?.current == nil {
                let source = try UnlockedKey.Source(options.enclave, passphrase: passphrase, cost: options.kdfCost)
                try source.spec.checkNewPassphrase(source.passphrase, cost: options.kdfCost)
                if let stray = earlier?.pending, stray.spec == source.spec, try directory.isFolder(stray.folder) {
                    try source.enclave.destroyKey(label: stray.label)
                }
                try directory.replace { _ in fresh }
                _ = try UnlockedKey.makePending(in: source, directory: directory)
                try directory.update { ($0.current, $0.pending) = ($0.pending, nil) }
            }
            guard let slot = try directory.machine().current else {
                throw CofferError.damaged("the machine's file lost its enclave key")
            }
            let key = EnclaveKeyInfo(
                kind: slot.spec.kind.rawValue, publicKey: try slot.handle().publicKey, isActive: false)
            var request = StoredFormat.stamp(key.json)
            request["host"] = .string(hostName())
            _ = try storage.keychain.write(
                [.put(Item(name: JoinRequest.name(key.id), label: "Coffer request to join", data: request.bytes))],
                expecting: [])
            return key.id
        }
    }
}
