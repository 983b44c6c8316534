import CofferEncoding
import CofferSystem

extension KeychainSpec {
    /// Opens one wallet's keychain and journal. Unless `create` is set, a store that is missing is `damaged`.
    ///
    /// SQLite holds one wallet in each folder. The others hold many, and keep them apart by `walletID`.
    package func open(folder: String, walletID: String, create: Bool) throws -> Storage {
        let files = SQLiteDatabase.Location.folder(folder, create: create)
        switch kind {
        case .sqlite:
            return Storage(keychain: try SQLiteKeychain(files), journal: try SQLiteJournal(files))
        case .postgresql:
            #if Postgres
                if let uri { return try PostgresDatabase(uri).open(wallet: WalletID(walletID), create: create) }
            #endif
            throw kind.leftOut
        case .secretService, .apple:
            let store = try itemStore(wallet: WalletID(walletID).hex)
            try store.whileUnlocked {}
            return Storage(keychain: try SerialKeychain(store, folder: folder), journal: try SQLiteJournal(files))
        }
    }

    /// Checks the store's health, and that of the wallet's files if `folder` is given. It changes no wallet.
    package func diagnose(folder: String?) -> [Finding] {
        let schemas: [SQLiteSchema] =
            switch kind {
            case .sqlite: [SQLiteKeychain.schema, SQLiteJournal.schema]
            case .postgresql: []
            case .secretService, .apple: [SQLiteJournal.schema]
            }
        let files = folder.map { folder in
            schemas.flatMap { schema in Finding.catching { try schema.diagnose(in: folder) } }
        }
        return Finding.catching(diagnoseStore) + (files ?? [])
    }

    private func diagnoseStore() throws -> [Finding] {
        switch kind {
        case .sqlite:
            return [Finding(.fine, "SQLite \(SQLiteConnection.libraryVersion) is built in")]
        case .postgresql:
            #if Postgres
                if let uri { return try PostgresDatabase(uri).diagnose() }
            #endif
            throw kind.leftOut
        case .secretService, .apple:
            try itemStore(wallet: "").whileUnlocked {}
            return [Finding(.fine, "the \(kind.rawValue) keychain answers and is unlocked")]
        }
    }

    private func itemStore(wallet: String) throws -> any ItemStore {
        #if SecretService
            if kind == .secretService { return SecretServiceStore(wallet: wallet) }
        #endif
        #if canImport(Security)
            if kind == .apple { return AppleKeychainStore(SecurityFramework(), wallet: wallet) }
        #endif
        throw kind.leftOut
    }
}

extension KeychainSpec.Kind {
    /// The keychains that this build has.
    package static var inThisBuild: [Self] {
        var kinds: [Self] = []
        kinds.append(.sqlite)
        #if Postgres
            kinds.append(.postgresql)
        #endif
        #if SecretService
            kinds.append(.secretService)
        #endif
        #if canImport(Security)
            kinds.append(.apple)
        #endif
        return kinds
    }

    /// The error to throw when this build does not have the keychain.
    package var leftOut: CofferError {
        let trait = self == .postgresql ? "Postgres" : "SecretService"
        return self == .apple
            ? CofferError(.failed, "Apple's Keychain is only in builds for macOS", hint: "choose another keychain")
            : CofferError(
                .failed, "this build has no \(rawValue) keychain: the package trait \(trait) was left out",
                hint: "build with `make`, or with `swift build --traits \(trait)`")
    }
}
