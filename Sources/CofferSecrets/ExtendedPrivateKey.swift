import CofferCrypto
import CofferEncoding

/// A BIP-32 key with its chain code, both in secret memory. Each child is wiped when its last reference goes.
package struct ExtendedPrivateKey: Sendable {
    package let key: PrivateKey
    package let chainCode: SecretBytes

    package init(key: PrivateKey, chainCode: SecretBytes) {
        self.key = key
        self.chainCode = chainCode
    }

    /// The root for a seed of 16 to 64 bytes.
    package init(seed: SecretBytes) throws {
        let label = try SecretBytes(copying: "Bitcoin seed".utf8)
        let hash = try seed.withBytes { try Self.hmac($0, key: label) }
        self.init(key: try PrivateKey(hash.copy(0..<32)), chainCode: try hash.copy(32..<64))
    }

    /// The child at `index`. A caller that derives many unhardened children passes this key's public key, to save
    /// computing it each time.
    package func child(_ index: UInt32, publicKey: PublicKey? = nil) throws -> ExtendedPrivateKey {
        let isHardened = index >= DerivationPath.hardened
        let point = isHardened ? [] : try (publicKey ?? key.publicKey()).compressed
        let message = try SecretBytes(count: 37) { message in
            message.copyBytes(from: point)
            if isHardened {
                key.scalar.withBytes { UnsafeMutableRawBufferPointer(rebasing: message[1...]).copyMemory(from: $0) }
            }
            message.storeBytes(of: index.bigEndian, toByteOffset: 33, as: UInt32.self)
        }
        let hash = try message.withBytes { try Self.hmac($0, key: chainCode) }
        guard let child = try key.adding(hash.copy(0..<32)) else { throw CofferError.noChild(index) }
        return ExtendedPrivateKey(key: child, chainCode: try hash.copy(32..<64))
    }

    package func descendant(at path: DerivationPath) throws -> ExtendedPrivateKey {
        guard path.steps.count <= DerivationPath.depthLimit else {
            throw CofferError.noChild(path.steps[DerivationPath.depthLimit])
        }
        return try path.steps.reduce(self) { try $0.child($1) }
    }

    /// The xpub at `path`, taking this key as the root.
    package func extendedPublicKey(at path: DerivationPath) throws -> ExtendedPublicKey {
        guard let last = path.steps.last else {
            return try publicHalf(depth: 0, parent: Fingerprint(0), childNumber: 0)
        }
        guard let depth = UInt8(exactly: path.steps.count) else { throw CofferError.noChild(last) }
        let parent = try descendant(at: path.parent)
        let parentKey = try parent.key.publicKey()
        return try parent.child(last, publicKey: parentKey)
            .publicHalf(depth: depth, parent: parentKey.fingerprint, childNumber: last)
    }

    private func publicHalf(depth: UInt8, parent: Fingerprint, childNumber: UInt32) throws -> ExtendedPublicKey {
        ExtendedPublicKey(
            publicKey: try key.publicKey(), chainCode: try Digest32(bytes: chainCode.withBytes(Array.init)),
            depth: depth,
            parent: parent, childNumber: childNumber)
    }

    private static func hmac(_ message: UnsafeRawBufferPointer, key: SecretBytes) throws -> SecretBytes {
        try SecretBytes(count: 64) { hash in
            try key.withBytes { try HMAC.sha512.authenticate(message, key: $0, into: hash) }
        }
    }
}
