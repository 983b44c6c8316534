#if PKCS11
    internal import CPKCS11
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    /// Keeps a token logged in for as long as an enclave or key refers to it.
    final class PKCS11Token: Sendable {
        private let module: PKCS11Module
        private let identity: String

        /// Takes over a login that the module has counted.
        init(module: PKCS11Module, identity: String) {
            (self.module, self.identity) = (module, identity)
        }

        /// Finds the token before it reads the PIN, so that nobody is asked for the PIN of a token that is not
        /// connected.
        static func open(_ uri: PKCS11URI, pin: Passphrase) throws -> PKCS11Token {
            let module = try PKCS11Module.at(uri.modulePath)
            return try module.token(module.withSlot(for: uri) { $1.identity }, pin: pin.read())
        }

        deinit {
            module.releaseLogin(identity)
        }

        func withSession<Value: Sendable>(
            repeatable: Bool = true, _ body: @escaping @Sendable (PKCS11Session, PKCS11Login) throws -> Value
        ) throws
            -> Value
        {
            try module.withSession(of: identity, repeatable: repeatable, body)
        }
    }

    /// P-256 key pairs that a token generates and stores. Each is labelled `coffer-` followed by the key's label, which
    /// is enough to find it, so a handle's blob is empty.
    struct PKCS11Enclave: Enclave {
        let token: PKCS11Token

        /// The object identifier of P-256, in DER.
        private static let p256: [UInt8] = [0x06, 0x08, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x03, 0x01, 0x07]
        private static let protection: PKCS11Template = [CKA_PRIVATE: .yes, CKA_SENSITIVE: .yes, CKA_EXTRACTABLE: .no]

        func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle {
            guard try !holdsKey(label: label) else { throw CofferError.labelTaken(label, in: "the token") }
            let (signs, agrees): ([UInt8], [UInt8]) = purpose == .signing ? (.yes, .no) : (.no, .yes)
            // `CKA_ID` and the public key's `CKA_PRIVATE` are left to the token. YubiHSM 2 reads `CKA_ID` as the key's
            // number, and spends a second object on a long one. CloudHSM refuses a public key whose `CKA_PRIVATE` is
            // false.
            let both = .named(label) + [CKA_TOKEN: .yes]
            let publicKey = try token.withSession(repeatable: false) { session, _ in
                let pair = try session.makeKeyPair(
                    by: CKM_EC_KEY_PAIR_GEN,
                    public: both + [
                        CKA_EC_PARAMS: Self.p256, CKA_VERIFY: signs, CKA_ENCRYPT: .no, CKA_WRAP: .no,
                    ],
                    private: both + Self.protection
                        + [CKA_SIGN: signs, CKA_DERIVE: agrees, CKA_DECRYPT: .no, CKA_UNWRAP: .no])
                guard try Self.protection.allSatisfy({ try session.read($0.key, of: pair.private) == $0.value }) else {
                    for half in [pair.private, pair.public] { try session.destroy(half) }
                    throw CofferError(
                        .failed, "the token made a key that could be read out of it", hint: "use another token")
                }
                return try Self.point(of: pair.public, in: session)
            }
            return EnclaveKeyHandle(
                label: label, purpose: purpose, publicKey: try NISTPublicKey(x963: publicKey), blob: [])
        }

        func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey {
            guard handle.blob.isEmpty else { throw CofferError.damagedKey(of: "the token") }
            let key = PKCS11Key(token: token, label: handle.label, publicKey: handle.publicKey)
            let points = try token.withSession { session, login in
                _ = try key.find(in: session, login)
                return try session.find(.named(handle.label) + [CKA_CLASS: .number(CKO_PUBLIC_KEY)])
                    .map { try Self.point(of: $0, in: session) }
            }
            // Coffer never uses the token's public key object, so it may be missing. If it is there, it must match.
            guard points.allSatisfy({ $0 == handle.publicKey.x963 }) else {
                throw CofferError.damagedKey(of: "the token")
            }
            return CheckedKey(key, for: handle.purpose)
        }

        func holdsKey(label: String) throws -> Bool {
            try token.withSession { session, login in
                guard try session.find(.named(label)).isEmpty else { return true }
                try login.checkPresence()
                return false
            }
        }

        func destroyKey(label: String) throws {
            try token.withSession { session, login in
                login.keys.withLock { $0[label] = nil }
                for object in try session.find(.named(label)) { try session.destroy(object) }
                try login.checkPresence()
            }
        }

        /// Reads a public key's point. The standard wraps it in a DER octet string, but some tokens return it bare.
        private static func point(of key: CK_OBJECT_HANDLE, in session: PKCS11Session) throws -> [UInt8] {
            let value = try session.read(CKA_EC_POINT, of: key)
            return value.count == 67 && value.starts(with: [0x04, 65]) ? Array(value.dropFirst(2)) : value
        }
    }

    private struct PKCS11Key: EnclaveKey {
        let token: PKCS11Token
        let label: String
        let publicKey: NISTPublicKey

        func agree(with peer: NISTPublicKey) throws -> SecretBytes {
            try withKey { try $0.agree($1, with: peer) }
        }

        func sign(_ digest: Digest32) throws -> P256Signature {
            try withKey { try $0.sign(digest, with: $1) }
        }

        func find(in session: PKCS11Session, _ login: PKCS11Login) throws -> CK_OBJECT_HANDLE {
            guard let key = try session.find(.named(label) + [CKA_CLASS: .number(CKO_PRIVATE_KEY)]).first else {
                throw CofferError.enclaveKeyGone(
                    "the token does not have the enclave key: it is another token, or was wiped")
            }
            login.keys.withLock { $0[label] = key }
            return key
        }

        private func withKey<Value: Sendable>(
            _ body: @escaping @Sendable (PKCS11Session, CK_OBJECT_HANDLE) throws -> Value
        ) throws -> Value {
            try token.withSession { session, login in
                try body(session, login.keys.withLock { $0[label] } ?? find(in: session, login))
            }
        }
    }

    extension PKCS11Template {
        static func named(_ label: String) -> Self { [CKA_LABEL: Array("coffer-\(label)".utf8)] }

        fileprivate static func + (left: Self, right: Self) -> Self { left.merging(right) { $1 } }
    }
#endif
