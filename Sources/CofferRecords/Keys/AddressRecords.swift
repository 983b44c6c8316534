import CofferCrypto
import CofferEncoding
import CofferEthereum

/// What an address belongs to: one version of a key, or a registered descriptor.
package struct Holder: Hashable, Sendable {
    /// `NAME@VERSION/FINGERPRINT` or `descriptor:LABEL`. A command that is killed can leave address records for a key
    /// that it never stored. The fingerprint keeps those from passing for a later key of the same name.
    package let text: String

    package init(_ key: Key) {
        text = "\(key.reference)/\(key.fingerprint)"
    }

    package init(descriptorLabel label: String) {
        text = "descriptor:\(label)"
    }

    fileprivate init(text: String) {
        self.text = text
    }

    /// The key that the holder names; nil for a descriptor.
    package var key: KeyReference? {
        text.utf8.firstIndex(of: UInt8(ascii: "/")).flatMap { try? KeyReference(parsing: String(text[..<$0])) }
    }

    package var keyName: String? { key?.name }

    package var descriptorLabel: String? {
        text.hasPrefix("descriptor:") ? String(text.dropFirst("descriptor:".count)) : nil
    }
}

/// The key or descriptor that an address belongs to, and the address's path under it.
package struct AddressOwner: Hashable, Sendable {
    package let holder: Holder
    package let path: DerivationPath
    /// The public key at `path`, which signatures are verified against. It is nil for an address that is signed for
    /// only through a PSBT, which gives the path itself.
    package let publicKey: PublicKey?

    package init(holder: Holder, path: DerivationPath, publicKey: PublicKey?) {
        self.holder = holder
        self.path = path
        self.publicKey = publicKey
    }
}

/// Maps an address that was given out to its owners. It has two if an hd key's child is also imported as a single key.
package struct AddressRecord: Record {
    package let account: String
    package private(set) var owners: [AddressOwner] = []

    package static let kind: ItemKind = .address

    package static func account(of address: EthereumAddress) -> String { "eth:\(address.bytes.hex)" }
    package static func account(ofBitcoinScript script: [UInt8]) -> String { "btc:\(script.hex)" }

    package init(account: String) {
        self.account = account
    }

    /// Adds an owner. Returns false, and changes nothing, if the address already has one with that holder.
    @discardableResult
    package mutating func add(_ owner: AddressOwner) -> Bool {
        guard !owners.contains(where: { $0.holder == owner.holder }) else { return false }
        owners.append(owner)
        return true
    }

    package var content: JSON {
        let owners = owners.map { owner in
            JSON.members([
                "holder": .string(owner.holder.text), "path": .string(owner.path.description),
                "publicKey": owner.publicKey.map { .string($0.uncompressed.base64) },
            ])
        }
        return ["owners": .array(owners)]
    }

    package init(account: String, content: JSONFields) throws {
        self.account = account
        owners = try content.required("owners").map { field in
            let owner = try field.object()
            return AddressOwner(
                holder: Holder(text: try owner.required("holder").string()),
                path: try DerivationPath(parsing: owner.required("path").string()),
                publicKey: try owner["publicKey"].map { try PublicKey(bytes: $0.base64()) })
        }
    }
}

/// How far the addresses of one branch have been given out.
package struct RangeRecord: Record, Equatable {
    package let account: String
    /// One past the highest index that was recorded.
    package var next: Int
    /// The generation of the last `RestorePoint` whose addresses this branch has skipped, or 0 if there is none.
    package var restore: Int

    package init(account: String, next: Int, restore: Int = 0) {
        (self.account, self.next, self.restore) = (account, next, restore)
    }

    package static let kind: ItemKind = .range
    package var content: JSON { .members(["next": .integer(next), "restore": restore == 0 ? nil : .integer(restore)]) }
}

extension RangeRecord {
    package init(account: String, content: JSONFields) throws {
        self.init(
            account: account, next: try content.required("next").integer(),
            restore: try content["restore"]?.integer() ?? 0)
    }
}

/// The xpub at a hardened path, from which addresses follow with no key unwrapped.
package struct AccountRecord: Record {
    package let account: String
    package let extendedKey: ExtendedPublicKey

    package static let kind: ItemKind = .account

    package static func account(of key: Key, at path: DerivationPath) -> String { "\(Holder(key).text)/\(path)" }

    package init(of key: Key, at path: DerivationPath, _ extendedKey: ExtendedPublicKey) {
        account = Self.account(of: key, at: path)
        self.extendedKey = extendedKey
    }

    package var content: JSON {
        ["xpub": .string(extendedKey.serialized(version: ExtendedPublicKey.mainnetVersion).hex)]
    }

    package init(account: String, content: JSONFields) throws {
        self.account = account
        extendedKey = try ExtendedPublicKey(serialized: content.required("xpub").hex())
    }
}
