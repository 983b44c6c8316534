import CofferTestSupport

@testable import Coffer
@testable import CofferVault

/// No changed envelope opens, and each kind of item reads back as it is written.
///
/// An input is an ECIES ciphertext, or else an item as a backup lists it, which is read as if its MAC held.
struct EnvelopeTarget: FuzzTarget {
    static let name = "envelope"

    private static let plaintext: [UInt8] = Array("a user's own data".utf8)
    private static let kinds: [any Record.Type] = [
        Manifest.self, KeyRecord.self, AccountRecord.self, RangeRecord.self, AddressRecord.self, DescriptorRecord.self,
        DescriptorList.self, NamedKeyRecord.self, StoredKeyRecord.self,
    ]

    private let items: [JSON]
    private let walletID: [UInt8]
    private let recoveryKey: UnlockedKey
    private let headers: [[UInt8]]
    private let recipients: [NISTPrivateKey]

    init(folder: String) throws {
        let sample = try SampleWallet(folder: folder)
        let backup = try JSON(parsing: sample.backup)
        (items, walletID) = try (sample.items(), backup.hex("walletId"))
        recoveryKey = UnlockedKey(recoveryKey: sample.recoveryKey.key)
        headers = try items.filter { $0["kind"] == "key" }.map { [walletID] in
            Envelope.header(
                of: try KeyRecord(account: "", content: $0.field("content").object()).key, walletID: walletID)
        }
        recipients = try NISTCurve.allCases.map {
            try NISTPrivateKey(curve: $0, scalar: SecretBytes(copying: repeatElement(1, count: $0.byteCount)))
        }
    }

    func seeds() throws -> [[UInt8]] {
        try items.map { JSON.members(["kind": $0["kind"], "account": $0["account"], "content": $0["content"]]).bytes }
            + recipients.flatMap { key in
                try [.cofactorVariableIV, .cofactorLegacy].map { try key.publicKey.encrypt(Self.plaintext, using: $0) }
            }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard input.first == UInt8(ascii: "{") else { return try decrypts(input) }
        guard let item = try? JSON(parsing: input), let account = item["account"]?.string, let content = item["content"]
        else { return false }
        return try Self.kinds.filter { $0.kind.rawValue == item["kind"]?.string }.count { kind in
            try reads(content, as: kind, account: account)
        } > 0
    }

    private func decrypts(_ ciphertext: [UInt8]) throws -> Bool {
        let plaintexts = try recipients.flatMap { key in
            try [ECIESAlgorithm.cofactorVariableIV, .cofactorLegacy].compactMap { algorithm in
                try unlessRefused { try key.decrypt(ciphertext, using: algorithm) }
            }
        }
        try require(plaintexts.isEmpty || plaintexts == [Self.plaintext], "only what was encrypted is decrypted")
        return !plaintexts.isEmpty
    }

    private func reads(_ content: JSON, as kind: any Record.Type, account: String) throws -> Bool {
        func read(_ json: JSON) throws -> any Record {
            try StoredFormat.read("the item", json) { try kind.init(account: account, content: $0) }
        }
        guard let record = try unlessRefused(as: [.damaged], { try read(content) }) else { return false }
        try require(read(StoredFormat.stamp(record.content)).content == record.content, "it reads back")
        if let record = record as? KeyRecord,
            try unlessRefused(as: [.damaged], { try record.prove(with: recoveryKey, walletID: walletID) }) != nil
        {
            try require(
                headers.contains(Envelope.header(of: record.key, walletID: walletID)), "a key opens only as itself")
        }
        return true
    }
}
