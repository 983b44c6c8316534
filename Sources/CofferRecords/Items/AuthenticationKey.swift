import CofferEncoding
import CofferSecrets
import CofferStorage

/// The wallet's random key for MACs. ECIES does not say who made an envelope, so without it anyone who could write to
/// the keychain could plant a key of their own under a trusted name.
package struct AuthenticationKey: Sendable {
    package let key: SymmetricKey
    /// The wallet's id is a hash of this key. So whoever knows the id can tell the true key from a planted one.
    package let walletID: [UInt8]

    package init(_ key: SymmetricKey) throws {
        self.key = key
        walletID = Array(
            try key.mac(header: Array("coffer wallet id".utf8), message: .init(start: nil, count: 0))[..<16])
    }

    /// The key in `secret`, if it is the one that `walletID` names.
    package init?(secret: SecretBytes?, walletID: String) throws {
        guard let key = secret.flatMap(SymmetricKey.init) else { return nil }
        try self.init(key)
        guard self.walletID.hex == walletID else { return nil }
    }

    /// A key for one other purpose. It lasts as long as the wallet does, through rotations and restores.
    package func derivedKey(for purpose: String) throws -> SymmetricKey {
        try SymmetricKey(derivedFrom: key.bytes, info: "coffer \(purpose)")
    }

    // MARK: Authenticated documents

    /// The MAC of `content`. `context` says what the content is and where it is stored, so that its MAC is valid
    /// nowhere else.
    package func mac(_ content: ArraySlice<UInt8>, context: String) throws -> String {
        try content.withUnsafeBytes { try key.mac(header: Array(context.utf8), message: $0) }.hex
    }

    /// The content of a document, if its MAC is right.
    package func verified(_ data: [UInt8], context: String) throws -> AuthenticatedDocument? {
        guard let document = AuthenticatedDocument(data: data) else { return nil }
        return constantTimeEqual(Array(try mac(document.content, context: context).utf8), Array(document.mac))
            ? document : nil
    }

    // MARK: Items

    package func item(_ record: some Record) throws -> Item {
        let content = StoredFormat.stamp(record.content).bytes[...]
        let mac = try mac(content, context: Self.context(of: record.name))
        return Item(
            name: record.name, label: record.label, data: AuthenticatedDocument.data(mac: mac, content: content))
    }

    /// Checks an item's MAC, and only then reads it.
    package func record<Value: Record>(_: Value.Type = Value.self, account: String, data: [UInt8]) throws -> Value {
        let document = try check(data, named: Value.kind.name(account))
        return try StoredFormat.read("the \(Value.kind.rawValue) item \"\(account)\"", document.json()) {
            try Value(account: account, content: $0)
        }
    }

    /// Checks an item's MAC and format, and reads no more of it.
    package func checkFormat(of item: Item) throws {
        let document = try check(item.data, named: item.name)
        try StoredFormat.read("the item \"\(item.name.account)\"", document.json()) { _ in }
    }

    @discardableResult
    package func check(_ data: [UInt8], named name: ItemName) throws -> AuthenticatedDocument {
        guard let document = try verified(data, context: Self.context(of: name)) else {
            throw CofferError.damaged(
                "the item \"\(name.account.prefix(160))\" of \(name.service) fails its check: it was changed, moved or planted"
                    .printable)
        }
        return document
    }

    private static func context(of name: ItemName) -> String { "coffer item\0\(name.service)\0\(name.account)\0" }
}
