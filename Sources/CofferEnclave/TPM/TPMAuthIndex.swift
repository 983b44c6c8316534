#if TPM
    internal import CTPM
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets

    /// The NV index (a slot of the TPM's non-volatile memory) that holds a key's authorization value, and releases it
    /// only for the right passphrase.
    ///
    /// A TPM keeps no list of its keys: it will always load any blob that it once made. If the passphrase protected the
    /// key directly, an old disk image and a leaked passphrase would still work after a rotation. So a key's
    /// authorization is 32 random bytes that only the TPM stores, and removing the index makes all copies of the blob
    /// useless.
    struct TPMAuthIndex {
        let label: String
        let session: TPMSession

        /// Coffer uses an index's policy only as a label. The first half is this marker, which identifies the index as
        /// Coffer's. The second half is a hash of the key's label.
        static let marker: [UInt8] = Array(TPM2B_PUBLIC.marker.prefix(16))
        private static let secretCount: Int = 32

        private var hash: [UInt8] { SHA256.hash(Array(label.utf8)).bytes }
        private var policy: [UInt8] { Self.marker + hash.prefix(16) }
        private var esys: OpaquePointer? { session.tpm.esys }

        /// The first handle of the range that the TCG's registry reserves for the TPM's owner.
        private static let ownerRange: TPM2_HANDLE = 0x0180_0000
        /// The first handle of the range for the TPM's maker. Coffer 0.1 put its indexes there, so it is still
        /// searched.
        private static let makerRange: TPM2_HANDLE = 0x0100_0000

        /// The handles that the index may have in a range. There are several in case another program has taken one.
        private func candidates(in range: TPM2_HANDLE) -> [TPM2_HANDLE] {
            stride(from: 16, to: 32, by: 4).map { range | UInt32(bigEndianBytes: hash[$0..<$0 + 4]) & 0x3F_FFFF }
        }

        /// Makes the index, and returns the new authorization that it holds.
        func create(passphrase: SecretBytes) throws -> SecretBytes {
            guard try find() == nil else { throw CofferError.labelTaken(label, in: "the TPM") }
            guard
                let number = try candidates(in: Self.ownerRange).first(where: { try session.tpm.policy(of: $0) == nil })
            else {
                throw TPMStatus(raw: COFFER_TPM_NV_SPACE, action: "make an index")
            }
            let (secret, password) = (try SecretBytes.random(count: Self.secretCount), try password(for: passphrase))
            var description = TPM2B_NV_PUBLIC(
                size: 0,
                nvPublic: TPMS_NV_PUBLIC(
                    nvIndex: number, nameAlg: TPM2_ALG_SHA256,
                    attributes: TPMA_NV_AUTHREAD | TPMA_NV_AUTHWRITE | TPMA_NV_WRITEALL,
                    authPolicy: TPM2B_DIGEST(policy), dataSize: UInt16(Self.secretCount)))
            var (authorization, data) = (TPM2B_AUTH(secret: password), TPM2B_MAX_NV_BUFFER(secret: secret))
            var index = ESYS_TR_NONE
            try TPMStatus.check(
                "make an index",
                Esys_NV_DefineSpace(
                    esys, ESYS_TR_RH_OWNER, try session.authorizing(secret: .sent), ESYS_TR_NONE, ESYS_TR_NONE,
                    &authorization, &description, &index))
            try session.withAuthorization(password, to: index) {
                try TPMStatus.check(
                    "write an index",
                    Esys_NV_Write(
                        esys, index, index, try session.authorizing(secret: .sent), ESYS_TR_NONE, ESYS_TR_NONE, &data, 0
                    ))
            }
            return secret
        }

        func read(passphrase: SecretBytes) throws -> SecretBytes {
            guard let index = try find() else {
                throw CofferError.enclaveKeyGone("the TPM no longer has the enclave key: it was retired or removed")
            }
            guard !passphrase.isEmpty else { throw Self.wrongPassphrase }
            let password = try password(for: passphrase)
            guard !RejectedPassphrases.contains(password, for: label) else { throw Self.wrongPassphrase }
            let data = TPMOutput<TPM2B_MAX_NV_BUFFER>()
            do {
                try session.withAuthorization(password, to: index) {
                    try TPMStatus.check(
                        "read an index",
                        Esys_NV_Read(
                            esys, index, index, try session.authorizing(secret: .received), ESYS_TR_NONE, ESYS_TR_NONE,
                            UInt16(Self.secretCount), 0, &data.pointer))
                }
            } catch let status as TPMStatus where status.code == COFFER_TPM_AUTH_FAIL {
                RejectedPassphrases.add(password, for: label)
                throw Self.wrongPassphrase
            }
            try session.tpm.wipeResponse()
            return try data.value().withBytes { try SecretBytes(copying: $0) }
        }

        /// Removes the index. This needs no passphrase, so a key can be retired after its passphrase is lost.
        func remove() throws {
            guard let index = try find() else { return }
            try TPMStatus.check(
                "remove an index",
                Esys_NV_UndefineSpace(esys, ESYS_TR_RH_OWNER, index, ESYS_TR_PASSWORD, ESYS_TR_NONE, ESYS_TR_NONE))
        }

        /// Derives the index's password from the passphrase, because a TPM accepts at most 32 bytes. It also means that
        /// tpm2-tss never sees the passphrase itself.
        private func password(for passphrase: SecretBytes) throws -> SecretBytes {
            let normalized = try passphrase.normalized(.nfkd) ?? passphrase
            return try SymmetricKey(derivedFrom: normalized, salt: hash, info: "coffer tpm passphrase").bytes
        }

        /// The index's handle, or nil if the TPM does not have the index.
        func handle() throws -> TPM2_HANDLE? {
            try [Self.ownerRange, Self.makerRange].flatMap(candidates).first {
                try session.tpm.policy(of: $0) == policy
            }
        }

        private func find() throws -> ESYS_TR? {
            guard let number = try handle() else { return nil }
            var index = ESYS_TR_NONE
            try TPMStatus.check(
                "find an index", Esys_TR_FromTPMPublic(esys, number, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE, &index))
            return index
        }

        private static let wrongPassphrase: CofferError = .wrongPassphrase(
            "the passphrase is wrong",
            hint: "check it before you try again, as the TPM locks out after a few; if it is lost, \(.recover)"
        )
    }
#endif
