import CofferCrypto
import CofferEncoding
import CofferSystem

/// The secret of a wallet's key, in the clear: what an envelope wraps and a session holds.
package enum KeySecret: Sendable {
    case single(PrivateKey)
    case hd(ExtendedPrivateKey)

    /// A fresh key, or a root from a 256-bit seed.
    package static func random(isHD: Bool) throws -> KeySecret {
        isHD ? .hd(try ExtendedPrivateKey(seed: .random(count: 32))) : .single(try .random())
    }

    /// Reads what follows an envelope's header: the key, and for a root its chain code.
    package init(plaintext: SecretBytes, headerCount start: Int) throws {
        let key = try PrivateKey(plaintext.copy(start..<min(start + 32, plaintext.count)))
        self =
            plaintext.count == start + 32
            ? .single(key)
            : .hd(ExtendedPrivateKey(key: key, chainCode: try plaintext.copy(start + 32..<plaintext.count)))
    }

    /// The header, and then the secret's raw bytes.
    package func plaintext(header: [UInt8]) throws -> SecretBytes {
        let parts: [SecretBytes] =
            switch self {
            case .single(let key): [key.scalar]
            case .hd(let root): [root.key.scalar, root.chainCode]
            }
        return try SecretBytes(count: header.count + 32 * parts.count) { plaintext in
            plaintext.copyBytes(from: header)
            for (index, part) in parts.enumerated() {
                let place = UnsafeMutableRawBufferPointer(rebasing: plaintext[(header.count + 32 * index)...])
                part.withBytes { place.copyMemory(from: $0) }
            }
        }
    }

    package func equals(_ other: KeySecret) throws -> Bool {
        try plaintext(header: []).equals(other.plaintext(header: []))
    }

    /// The key itself, or the root's.
    package var key: PrivateKey {
        switch self {
        case .single(let key): key
        case .hd(let root): root.key
        }
    }

    /// Signs each request, on all cores if there are many. Each thread wipes its own stack, and calls `made` with the
    /// number of signatures that it has just added.
    package func sign(_ requests: [DigestRequest], made: @Sendable (Int) -> Void = { _ in }) throws -> [Signature] {
        try Parallel.flatMap(count: requests.count, size: 64) { range in
            var parents: Parents = [:]
            defer { made(range.count) }
            return try requests[range].map {
                try key(at: $0.path, parents: &parents).sign($0.digest, scheme: $0.scheme)
            }
        }
    }

    package func key(at path: DerivationPath) throws -> PrivateKey {
        var parents: Parents = [:]
        return try key(at: path, parents: &parents)
    }

    package func extendedPublicKey(at path: DerivationPath) throws -> ExtendedPublicKey {
        try root().extendedPublicKey(at: path)
    }

    /// A cache of derived parent keys, so that siblings share that work. It lasts for one call only, so no derived key
    /// lingers.
    private typealias Parents = [DerivationPath: (key: ExtendedPrivateKey, publicKey: PublicKey)]

    private func key(at path: DerivationPath, parents: inout Parents) throws -> PrivateKey {
        guard let index = path.steps.last else { return key }
        if let parent = parents[path.parent] { return try parent.key.child(index, publicKey: parent.publicKey).key }
        let parent = try root().descendant(at: path.parent)
        let publicKey = try parent.key.publicKey()
        parents[path.parent] = (parent, publicKey)
        return try parent.child(index, publicKey: publicKey).key
    }

    private func root() throws -> ExtendedPrivateKey {
        guard case .hd(let root) = self else {
            throw CofferError(
                .badInput, "a single key has no children", hint: "leave out the index or path, or use an hd key")
        }
        return root
    }
}
