import CofferEncoding
import CofferRecords
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// What one machine remembers of the journal, in a file of the wallet's folder that all its processes share.
///
/// A journal that was cut short is still a valid chain, so only this file can show the cut. The file is written after
/// each commit and never synced. A power cut can therefore lose or tear it, but cannot leave it ahead of the journal. A
/// file whose MAC is wrong is treated as missing.
final class JournalPin: Sendable {
    struct Value: Sendable {
        /// The last entry that this machine has seen.
        let head: JournalHead
        let anchor: JournalClock.Anchor?
    }

    private struct State {
        var file: File?
        /// The file's bytes when this process last read or wrote them, and what they mean.
        var bytes: [UInt8] = []
        var value: Value?
    }

    /// The file is one disk sector, so that rewriting it needs no new space and is seldom torn.
    private static let size: Int = 512
    private static let context: String = "coffer journal pin\0"

    /// Nil for a wallet in memory.
    private let path: String?
    private let authentication: AuthenticationKey
    private let state: Lock<State> = Lock(State())

    init(folder: String?, authentication: AuthenticationKey) throws {
        path = try folder.map { Path.join(try Path.absolute($0), WalletDirectory.journalPinFile) }
        self.authentication = authentication
    }

    /// Read this before the journal's last row, or a commit in between would make the journal look cut short.
    func read() throws -> Value? {
        guard let path else { return nil }
        return try state.withLock { state in
            if state.file == nil, try Path.status(of: path) == nil { return nil }
            let file = try state.file ?? (try? File(path: path, flags: O_RDWR)) ?? File(path: path)
            state.file = file
            return try FileLock.holding(file) { try load(file, into: &state) }
        }
    }

    /// Remembers an entry that is durable, unless another process has got further.
    ///
    /// The first clock reading after a boot is stored even if there is no new entry. From then on, setting the system's
    /// clock cannot move the journal's, even while the service is idle.
    func advance(to value: Value) throws {
        try write(value) { old in
            old.head.sequence < value.head.sequence || old.head == value.head && old.anchor?.boot != value.anchor?.boot
        }
    }

    /// Remembers an entry that this process read but did not write. Errors are ignored, since the folder may be
    /// read-only.
    func see(_ head: JournalHead) {
        try? write(Value(head: head, anchor: read()?.anchor)) { $0.head.sequence < head.sequence }
    }

    /// Remembers an entry in place of whatever was remembered.
    func reset(to value: Value) throws { try write(value) { _ in true } }

    private func write(_ value: Value, over isReplaced: (Value) -> Bool) throws {
        guard let path else { return }
        try state.withLock { state in
            let file = try state.file ?? File(path: path, flags: O_RDWR | O_CREAT)
            state.file = file
            try FileLock.holding(file) {
                guard try load(file, into: &state).map(isReplaced) ?? true else { return }
                let content = StoredFormat.stamp(
                    .members(["head": .string(value.head.description), "anchor": value.anchor?.json])
                ).bytes[...]
                var bytes = AuthenticatedDocument.data(
                    mac: try authentication.mac(content, context: Self.context), content: content)
                bytes += repeatElement(UInt8(ascii: " "), count: Self.size - bytes.count)
                try systemCall("write \(file.name)") { pwrite(file.descriptor, bytes, bytes.count, 0) }
                (state.bytes, state.value) = (bytes, value)
            }
        }
    }

    private func load(_ file: File, into state: inout State) throws -> Value? {
        let bytes = try [UInt8](unsafeUninitializedCapacity: Self.size) { buffer, count in
            count = try systemCall("read \(file.name)") { pread(file.descriptor, buffer.baseAddress, Self.size, 0) }
        }
        guard bytes != state.bytes else { return state.value }
        state.value = try authentication.verified(Self.unpadded(bytes), context: Self.context).map(Self.value)
        state.bytes = bytes
        return state.value
    }

    /// Reads the file without checking its MAC, for diagnostics that run without the wallet's key.
    static func unverified(in folder: String) -> Value? {
        let bytes = try? File(path: Path.join(folder, WalletDirectory.journalPinFile)).readAll(limit: .keyFile)
        return try? bytes.flatMap { AuthenticatedDocument(data: unpadded($0)) }.map(value)
    }

    private static func unpadded(_ bytes: [UInt8]) -> [UInt8] { Array(bytes.prefix { $0 != UInt8(ascii: " ") }) }

    private static func value(of document: AuthenticatedDocument) throws -> Value {
        try StoredFormat.read(WalletDirectory.journalPinFile, document.json()) { fields in
            try Value(
                head: fields.required("head").parsed(by: JournalHead.init(parsing:)),
                anchor: fields["anchor"].map(JournalClock.Anchor.init))
        }
    }
}
