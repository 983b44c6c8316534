#if SecretService
    import CofferEncoding
    import CofferSystem

    /// One wallet's generic secrets in the freedesktop.org Secret Service.
    final class SecretServiceStore: ItemStore, @unchecked Sendable {
        private static let root: String = "/org/freedesktop/secrets"
        /// The object path by which the Secret Service says that there is no such object.
        private static let noObject: String = "/"
        /// The whole process shares one session, because GLib gives it only one connection to the bus.
        private static let shared: Lock<SecretSession?> = Lock(nil)

        private let wallet: String
        /// The shared session, for as long as `whileUnlocked` runs.
        private var current: SecretSession?

        init(wallet: String) {
            self.wallet = wallet
        }

        /// Some daemons report no items at all in a locked keyring, so the lock is checked after `body` as well as
        /// before.
        func whileUnlocked<Value>(_ body: () throws -> Value) throws -> Value {
            try Self.shared.withLock { shared in
                // The daemon or the bus may have restarted since the last call, so a failed check is repeated on a new
                // session.
                swap(&current, &shared)
                defer { swap(&current, &shared) }
                if current == nil || (try? checkUnlocked()) == nil {
                    current = nil
                    try checkUnlocked()
                }
                let value = try body()
                try checkUnlocked()
                return value
            }
        }

        func data(of name: ItemName) throws -> [UInt8]? {
            guard let item = try item(named: name) else { return nil }
            let session = try session
            let reply = try session.call("Secret.Item", "GetSecret", on: item, [session.path], reply: "((oayays))")
            return try session.decrypt(reply[0])
        }

        func entries(of service: String) throws -> [(account: String, label: String)] {
            try search(["service": service]).map { item in
                let interface = Variant.string("org.freedesktop.Secret.Item")
                let reply = try session.call("DBus.Properties", "GetAll", on: item, [interface], reply: "(a{sv})")
                guard let account = reply[0]["Attributes"]?["account"]?.string else {
                    throw CofferError.damagedStore("the keyring has an item of \(service.quoted) with no account")
                }
                return (account, reply[0]["Label"]?.string ?? "")
            }
        }

        func put(_ item: Item) throws {
            // An item is replaced in the keyring that has it, which need no longer be the default one.
            let keyring = try self.item(named: item.name).flatMap { path in
                path.lastIndex(of: "/").map { String(path[..<$0]) }
            }
            let properties = Variant.dictionary([
                "org.freedesktop.Secret.Item.Label": Variant.string(item.label).boxed,
                "org.freedesktop.Secret.Item.Attributes": attributes(
                    [
                        "service": item.name.service, "account": item.name.account,
                        "xdg:schema": "org.freedesktop.Secret.Generic",
                    ]
                ).boxed,
            ])
            let reply = try session.call(
                "Secret.Collection", "CreateItem", on: keyring.flatMap { $0.isEmpty ? nil : $0 } ?? defaultKeyring(),
                [properties, try session.encrypt(item.data), .bool(true)], reply: "(oo)")
            try refuse(prompt: reply[1])
        }

        func remove(_ name: ItemName) throws {
            try search(["service": name.service, "account": name.account]).forEach(delete)
        }

        func removeAll() throws {
            try search([:]).forEach(delete)
        }

        private var session: SecretSession {
            get throws {
                let session = try current ?? SecretSession()
                current = session
                return session
            }
        }

        private func defaultKeyring() throws -> String {
            let reply = try session.call(
                "Secret.Service", "ReadAlias", on: Self.root, [.string("default")], reply: "(o)")
            // The keyring named `session` is refused because it is kept only in memory.
            guard let path = reply[0].string, path != Self.noObject, path != Self.root + "/collection/session" else {
                throw CofferError(
                    .failed, "the Secret Service has no default keyring that is kept on disk",
                    hint: "make one in your keyring manager, or start the daemon with `gnome-keyring-daemon --unlock`")
            }
            return path
        }

        private func checkUnlocked() throws {
            let reply = try session.call(
                "DBus.Properties", "Get", on: defaultKeyring(),
                [.string("org.freedesktop.Secret.Collection"), .string("Locked")], reply: "(v)")
            guard reply[0].members.first?.bool == false else { throw CofferError.lockedKeyring }
        }

        private func item(named name: ItemName) throws -> String? {
            let items = try search(["service": name.service, "account": name.account])
            guard items.count <= 1 else {
                throw CofferError(
                    .damaged,
                    "the keyring has \(items.count) items named \(name.account.quoted) in \(name.service.quoted)",
                    hint: "find out who added the others, and remove those with your keyring manager")
            }
            return items.first
        }

        /// The object paths of the wallet's items that have these attributes, in any keyring.
        private func search(_ wanted: [String: String]) throws -> [String] {
            let reply = try session.call(
                "Secret.Service", "SearchItems", on: Self.root, [attributes(wanted)], reply: "(aoao)")
            guard reply[1].members.isEmpty else { throw CofferError.lockedKeyring }
            return reply[0].members.compactMap(\.string)
        }

        private func delete(_ item: String) throws {
            try refuse(prompt: try session.call("Secret.Item", "Delete", on: item, [], reply: "(o)")[0])
        }

        /// Dismisses a prompt and throws. A daemon that answers with a prompt has not made the change, and will not
        /// unless the prompt is shown.
        private func refuse(prompt: Variant) throws {
            guard let path = prompt.string, path != Self.noObject else { return }
            _ = try? session.call("Secret.Prompt", "Dismiss", on: path, [], reply: "()")
            throw CofferError(
                .locked, "the keyring wants a person to confirm the change",
                hint: "unlock it and turn its confirmations off; Coffer shows no prompt")
        }

        private func attributes(_ others: [String: String]) -> Variant {
            .dictionary(others.merging(["application": "coffer", "wallet": wallet]) { $1 }.mapValues(Variant.string))
        }
    }
#endif
