import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// Remembers when each client last authenticated, to within a minute, in one keychain item for each client.
///
/// The times are only for people to read. So no request waits for one to be written, and a time that cannot be written,
/// or whose MAC is wrong, is ignored.
final class ClientUses: Sendable {
    private struct State {
        /// When each token or certificate was last noted, by its hash.
        var noted: [[UInt8]: Int] = [:]
        var unwritten: [String: Int] = [:]
        var isWriting: Bool = false
    }

    private static let resolutionMilliseconds: Int = 60_000

    private let records: RecordStore
    private let state: Lock<State> = Lock(State())

    init(in records: RecordStore) {
        self.records = records
    }

    func note(client: String, provenBy hash: [UInt8]) {
        let now = WallClock.milliseconds
        state.withLock { state in
            guard abs(now - (state.noted[hash] ?? 0)) >= Self.resolutionMilliseconds else { return }
            (state.noted[hash], state.unwritten[client]) = (now, now)
            state.isWriting = state.isWriting || (try? startThread(named: "coffer.uses", writeAll)) != nil
        }
    }

    /// For each client, the time in milliseconds since 1970, or nil if it was never used.
    func lastUses(of clients: [String]) throws -> [Int?] {
        try zip(clients, records.keychain.read(clients.map(Self.name))).map { client, data in
            let document = try data.flatMap { try records.authentication.verified($0, context: Self.context(client)) }
            return try document.map { document in
                try StoredFormat.read("the last use of \(client)", document.json()) {
                    try $0.required("time").integer()
                }
            }
        }
    }

    /// Removes the client's time, so that a later client of the same name does not show it.
    func forget(client: String) {
        guard (try? records.keychain.read(Self.name(client))) != nil else { return }
        _ = try? records.keychain.write([.remove(Self.name(client))], expecting: [])
    }

    @Sendable private func writeAll() {
        while true {
            let uses = state.withLock { state in
                defer { (state.isWriting, state.unwritten) = (!state.unwritten.isEmpty, [:]) }
                return state.unwritten
            }
            guard !uses.isEmpty else { return }
            _ = try? records.keychain.write(uses.map { try .put(item(of: $0.key, at: $0.value)) }, expecting: [])
        }
    }

    private func item(of client: String, at time: Int) throws -> Item {
        let content = StoredFormat.stamp(["time": .integer(time)]).bytes[...]
        let mac = try records.authentication.mac(content, context: Self.context(client))
        return Item(
            name: Self.name(client), label: "Coffer client's last use",
            data: AuthenticatedDocument.data(mac: mac, content: content))
    }

    private static func name(_ client: String) -> ItemName { ItemName(service: "coffer.use", account: client) }
    private static func context(_ client: String) -> String { "coffer item\0coffer.use\0\(client)\0" }
}
