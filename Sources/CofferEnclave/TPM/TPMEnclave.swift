#if TPM
    internal import CTPM
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets

    /// P-256 keys that a TPM 2.0 makes as children of its storage key, and that only it can load.
    ///
    /// A blob is the version (1), the storage key's name (34 bytes), and the key's private area as the TPM wrapped it.
    struct TPMEnclave: Enclave {
        let device: TPMDevice
        /// The passphrase is needed only to make or open a key. It is read before the TPM is locked, since a person may
        /// have to type it.
        let passphrase: Passphrase

        func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle {
            let passphrase = try passphrase.read()
            guard !passphrase.isEmpty else { throw CofferError.emptyPassphrase }
            return try device.withNewSession { session in
                let authIndex = TPMAuthIndex(label: label, session: session)
                do {
                    return try create(under: authIndex, for: purpose, passphrase: passphrase)
                } catch let status as TPMStatus {
                    try? authIndex.remove()
                    throw status
                }
            }
        }

        func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey {
            let (blob, passphrase) = (try TPMBlob(handle), try passphrase.read())
            return try device.withNewSession { session in
                try blob.checkParent(in: session)
                let secret = Result {
                    try TPMAuthIndex(label: handle.label, session: session).read(passphrase: passphrase)
                }
                // ESAPI's session keeps the passphrase's hash until the next command overwrites it, so load the key
                // even if the passphrase was wrong.
                let loaded = Result { try blob.load(in: session) }
                let key = TPMKey(device: device, blob: blob, authorization: try secret.get())
                _ = try loaded.get()
                return CheckedKey(key, for: handle.purpose)
            }
        }

        func holdsKey(label: String) throws -> Bool {
            try device.withSession { try TPMAuthIndex(label: label, session: $0).handle() != nil }
        }

        func destroyKey(label: String) throws {
            try device.withNewSession { try TPMAuthIndex(label: label, session: $0).remove() }
        }

        private func create(under authIndex: TPMAuthIndex, for purpose: EnclaveKeyPurpose, passphrase: SecretBytes)
            throws
            -> EnclaveKeyHandle
        {
            let session = authIndex.session
            var (template, sensitive, registers) = (
                TPM2B_PUBLIC(keyFor: purpose), TPM2B_SENSITIVE_CREATE(), TPML_PCR_SELECTION()
            )
            sensitive.sensitive.userAuth = TPM2B_AUTH(secret: try authIndex.create(passphrase: passphrase))
            let (privateArea, publicArea) = (TPMOutput<TPM2B_PRIVATE>(), TPMOutput<TPM2B_PUBLIC>())
            try TPMStatus.check(
                "make a key",
                Esys_Create(
                    session.tpm.esys, try session.loadParent(), try session.authorizing(secret: .sent), ESYS_TR_NONE,
                    ESYS_TR_NONE, &sensitive, &template, nil, &registers, &privateArea.pointer, &publicArea.pointer,
                    nil, nil, nil))
            let point = try publicArea.value().publicArea.unique.ecc
            return EnclaveKeyHandle(
                label: authIndex.label, purpose: purpose,
                publicKey: try NISTPublicKey(x963: [0x04] + point.x.bytes + point.y.bytes),
                blob: [TPMBlob.version] + session.parentName + (try privateArea.value().bytes))
        }
    }

    private struct TPMBlob: Sendable {
        let handle: EnclaveKeyHandle
        private let object: TPMObject = TPMObject()

        static let version: UInt8 = 1
        private static let headerCount: Int = 35
        private static let damaged: CofferError = .damagedKey(of: "the TPM")

        init(_ handle: EnclaveKeyHandle) throws {
            guard handle.blob.first == Self.version, handle.publicKey.curve == .p256,
                (1...TPM2B_PRIVATE.capacity).contains(handle.blob.count - Self.headerCount)
            else { throw Self.damaged }
            self.handle = handle
        }

        /// Throws unless the TPM's storage key is the one that the blob was made under. Call it before sending a
        /// secret: it also detects an attacker on the bus who substitutes a storage key of their own.
        func checkParent(in session: TPMSession) throws {
            guard handle.blob[1..<Self.headerCount].elementsEqual(session.parentName) else {
                throw CofferError.enclaveKeyGone(
                    "the enclave key was made by another TPM, or this one was cleared since")
            }
        }

        func load(in session: TPMSession) throws -> ESYS_TR {
            try checkParent(in: session)
            return try session.load(object) {
                var privateArea = TPM2B_PRIVATE(handle.blob[Self.headerCount...])
                var publicArea = TPM2B_PUBLIC(keyFor: handle.purpose, publicKey: handle.publicKey)
                let (parent, authorization) = (try session.loadParent(), try session.authorizing(secret: .none))
                do {
                    return try session.makeHandle(.object, "load the enclave key") { key in
                        Esys_Load(
                            session.tpm.esys, parent, authorization, ESYS_TR_NONE, ESYS_TR_NONE, &privateArea,
                            &publicArea, &key)
                    }
                } catch let status as TPMStatus where status.blamesParameter {
                    throw Self.damaged
                }
            }
        }
    }

    private struct TPMKey: EnclaveKey {
        let device: TPMDevice
        let blob: TPMBlob
        let authorization: SecretBytes

        var publicKey: NISTPublicKey { blob.handle.publicKey }

        func agree(with peer: NISTPublicKey) throws -> SecretBytes {
            try withKey { session, key in
                var point = TPM2B_ECC_POINT(size: 0, point: TPMS_ECC_POINT(peer))
                let product = TPMOutput<TPM2B_ECC_POINT>()
                try TPMStatus.check(
                    "agree on a secret",
                    Esys_ECDH_ZGen(
                        session.tpm.esys, key, try session.authorizing(secret: .received), ESYS_TR_NONE, ESYS_TR_NONE,
                        &point, &product.pointer))
                try session.tpm.wipeResponse()
                // A TPM may leave out leading zeros, so pad the coordinate to 32 bytes.
                return try product.value().point.x.withBytes { x in
                    try SecretBytes(count: 32) {
                        UnsafeMutableRawBufferPointer(rebasing: $0.suffix(x.count)).copyBytes(from: x.suffix(32))
                    }
                }
            }
        }

        func sign(_ digest: Digest32) throws -> P256Signature {
            try withKey { session, key in
                var hash = TPM2B_DIGEST(digest.bytes)
                var scheme = TPMT_SIG_SCHEME(
                    scheme: TPM2_ALG_ECDSA, details: .init(ecdsa: .init(hashAlg: TPM2_ALG_SHA256)))
                var noTicket = TPMT_TK_HASHCHECK(
                    tag: TPM2_ST_HASHCHECK, hierarchy: TPM2_RH_NULL, digest: TPM2B_DIGEST())
                let signature = TPMOutput<TPMT_SIGNATURE>()
                try TPMStatus.check(
                    "sign",
                    Esys_Sign(
                        session.tpm.esys, key, try session.authorizing(secret: .sent), ESYS_TR_NONE, ESYS_TR_NONE,
                        &hash, &scheme, &noTicket, &signature.pointer))
                let pair = try signature.value().signature.ecdsa
                return try P256Signature(r: pair.signatureR.bytes, s: pair.signatureS.bytes)
            }
        }

        private func withKey<Value: Sendable>(_ body: @escaping @Sendable (TPMSession, ESYS_TR) throws -> Value) throws
            -> Value
        {
            try device.withSession { session in
                let key = try blob.load(in: session)
                return try session.withAuthorization(authorization, to: key) { try body(session, key) }
            }
        }
    }
#endif
