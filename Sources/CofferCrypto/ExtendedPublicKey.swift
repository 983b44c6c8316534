import CofferEncoding

/// A BIP-32 extended public key, from which unhardened children follow with no secret.
package struct ExtendedPublicKey: Hashable, Sendable {
    /// The key itself.
    package let publicKey: PublicKey
    package let chainCode: Digest32
    package let depth: UInt8
    package let parent: Fingerprint
    package let childNumber: UInt32

    package static let mainnetVersion: UInt32 = 0x0488_B21E
    package static let testnetVersion: UInt32 = 0x0435_87CF

    package init(
        publicKey: PublicKey, chainCode: Digest32, depth: UInt8 = 0, parent: Fingerprint = Fingerprint(0),
        childNumber: UInt32 = 0
    ) {
        self.publicKey = publicKey
        self.chainCode = chainCode
        self.depth = depth
        self.parent = parent
        self.childNumber = childNumber
    }

    /// Reads BIP-32's 78 bytes. The first four are the version, which the caller must check.
    package init(serialized bytes: [UInt8]) throws {
        func reject(_ problem: String) -> CofferError {
            CofferError(.badInput, "the extended public key \(problem)", hint: "copy the whole xpub from its wallet")
        }
        guard bytes.count == 78 else { throw reject("has \(bytes.count.counted("byte")), not 78") }
        guard bytes[45] != 0 else { throw reject("holds a private key") }
        guard bytes[4] != 0 || bytes[5..<13].allSatisfy({ $0 == 0 }) else {
            throw reject("is a root, yet has a parent")
        }
        self.init(
            publicKey: try PublicKey(bytes: Array(bytes[45...])), chainCode: try Digest32(bytes: Array(bytes[13..<45])),
            depth: bytes[4], parent: Fingerprint(bytes: bytes[5..<9]),
            childNumber: UInt32(bigEndianBytes: bytes[9..<13]))
    }

    package func serialized(version: UInt32) -> [UInt8] {
        let position = [depth] + parent.bytes + childNumber.bigEndianBytes
        return version.bigEndianBytes + position + chainCode.bytes + publicKey.compressed
    }

    /// The key as an `xpub`, or as a `tpub` for the test networks.
    package func encoded(forTestNetwork isTest: Bool = false) -> String {
        Base58Check.encode(serialized(version: isTest ? Self.testnetVersion : Self.mainnetVersion))
    }

    /// The unhardened child at `index`.
    package func child(_ index: UInt32) throws -> ExtendedPublicKey {
        let (key, chainCode) = try derive(index)
        return ExtendedPublicKey(
            publicKey: key, chainCode: chainCode, depth: depth + 1, parent: publicKey.fingerprint, childNumber: index)
    }

    /// The public key of the child at `index`. This is cheaper than `child`, which also computes the parent's
    /// fingerprint.
    package func childKey(_ index: UInt32) throws -> PublicKey { try derive(index).key }

    package func descendant(_ steps: ArraySlice<UInt32>) throws -> ExtendedPublicKey {
        try steps.reduce(self) { try $0.child($1) }
    }

    private func derive(_ index: UInt32) throws -> (key: PublicKey, chainCode: Digest32) {
        guard index < DerivationPath.hardened else {
            throw CofferError(
                .badInput, "a hardened child cannot be derived from a public key", hint: "use an index below 2147483648"
            )
        }
        var hash = [UInt8](repeating: 0, count: 64)
        try (publicKey.compressed + index.bigEndianBytes).withUnsafeBytes { message in
            try chainCode.bytes.withUnsafeBytes { key in
                try hash.withUnsafeMutableBytes { try HMAC.sha512.authenticate(message, key: key, into: $0) }
            }
        }
        guard depth < UInt8.max, let key = publicKey.adding(try Digest32(bytes: Array(hash[..<32]))) else {
            throw CofferError.noChild(index)
        }
        return (key, try Digest32(bytes: Array(hash[32...])))
    }
}

extension CofferError {
    /// The error for a path that is too deep, or for the one child in 2¹²⁷ that BIP-32 calls invalid.
    package static func noChild(_ index: UInt32) -> CofferError {
        CofferError(
            .badInput, "BIP-32 gives no key for child \(index) here", hint: "use a shorter path or another index")
    }
}
