#if PKCS11
    internal import CPKCS11
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets

    extension PKCS11Session {
        /// Runs ECDH. The token puts the result in a session object, which is destroyed as soon as it has been read.
        ///
        /// CloudHSM makes only sensitive keys, whose value cannot be read. Such a token is asked to wrap the secret
        /// under a key of this session, and then to decrypt what it wrapped.
        func agree(_ key: CK_OBJECT_HANDLE, with peer: NISTPublicKey) throws -> SecretBytes {
            guard let transportKeys else {
                do {
                    return try derive(key, with: peer, sensitive: .no) { secret in
                        try SecretBytes(capacity: 32) { try read(CKA_VALUE, of: secret, into: $0) }
                    }
                } catch let status as PKCS11Status where Self.refusalsToShow.contains(status.code) {
                    guard let keys = try? makeTransportKeys() else { throw status }
                    transportKeys = keys
                    return try agree(key, with: peer)
                }
            }
            return try derive(key, with: peer, sensitive: .yes) { try export($0, by: transportKeys) }
        }

        private static let refusalsToShow: [CK_RV] = [
            CKR_ATTRIBUTE_VALUE_INVALID, CKR_ATTRIBUTE_READ_ONLY, CKR_TEMPLATE_INCONSISTENT, CKR_ATTRIBUTE_SENSITIVE,
        ]
        private static let modulusBytes: Int = 256

        private func derive(
            _ key: CK_OBJECT_HANDLE, with peer: NISTPublicKey, sensitive: [UInt8],
            value: (_ secret: CK_OBJECT_HANDLE) throws -> SecretBytes
        ) throws -> SecretBytes {
            let template: PKCS11Template = [
                CKA_CLASS: .number(CKO_SECRET_KEY), CKA_KEY_TYPE: .number(CKK_GENERIC_SECRET),
                CKA_VALUE_LEN: .number(32), CKA_TOKEN: .no, CKA_PRIVATE: .yes, CKA_SENSITIVE: sensitive,
                CKA_EXTRACTABLE: .yes,
            ]
            var (point, secret) = (peer.x963, CK_OBJECT_HANDLE())
            let result = point.withUnsafeMutableBufferPointer { point in
                let parameters = CK_ECDH1_DERIVE_PARAMS(
                    kdf: CKD_NULL, ulSharedDataLen: 0, pSharedData: nil, ulPublicDataLen: CK_ULONG(point.count),
                    pPublicData: point.baseAddress)
                return withMechanism(CKM_ECDH1_DERIVE, parameters) { mechanism in
                    withAttributes(template) { functions.C_DeriveKey?(handle, mechanism, key, $0, $1, &secret) }
                }
            }
            try PKCS11Status.check("agree on a secret", result)
            let bytes = Result { try value(secret) }
            try destroy(secret)
            guard try bytes.get().count == 32 else {
                throw PKCS11Status(code: CKR_MECHANISM_INVALID, action: "give a secret of 32 bytes")
            }
            return try bytes.get()
        }

        private func makeTransportKeys() throws -> KeyPair {
            try makeKeyPair(
                by: CKM_RSA_PKCS_KEY_PAIR_GEN,
                public: [
                    CKA_TOKEN: .no, CKA_WRAP: .yes, CKA_MODULUS_BITS: .number(CK_ULONG(8 * Self.modulusBytes)),
                    CKA_PUBLIC_EXPONENT: [1, 0, 1],
                ],
                private: [CKA_TOKEN: .no, CKA_DECRYPT: .yes, CKA_EXTRACTABLE: .no])
        }

        /// Has the token wrap the secret with RSA-OAEP, and then decrypt it. The hash is SHA-1, the only one that
        /// SoftHSM offers. That is safe because OAEP does not need a hash that resists collisions.
        private func export(_ secret: CK_OBJECT_HANDLE, by keys: KeyPair) throws -> SecretBytes {
            var parameters = CK_RSA_PKCS_OAEP_PARAMS()
            (parameters.hashAlg, parameters.mgf, parameters.source) = (
                CKM_SHA_1, CKG_MGF1_SHA1, CK_ULONG(CKZ_DATA_SPECIFIED)
            )
            var (wrapped, count) = ([UInt8](repeating: 0, count: Self.modulusBytes), CK_ULONG(Self.modulusBytes))
            let action = "hand out a secret"
            try withMechanism(CKM_RSA_PKCS_OAEP, parameters) { oaep in
                try PKCS11Status.check(
                    action, functions.C_WrapKey?(handle, oaep, keys.public, secret, &wrapped, &count))
                try PKCS11Status.check(action, functions.C_DecryptInit?(handle, oaep, keys.private))
            }
            return try SecretBytes(capacity: Self.modulusBytes) { buffer in
                var length = CK_ULONG(buffer.count)
                let start = buffer.baseAddress?.assumingMemoryBound(to: UInt8.self)
                try PKCS11Status.check(action, functions.C_Decrypt?(handle, &wrapped, count, start, &length))
                return min(Int(clamping: length), buffer.count)
            }
        }

        private func withMechanism<Parameters: BitwiseCopyable, Value>(
            _ type: CK_MECHANISM_TYPE, _ parameters: Parameters,
            _ call: (UnsafeMutablePointer<CK_MECHANISM>) throws -> Value
        ) rethrows -> Value {
            var parameters = parameters
            return try withUnsafeMutableBytes(of: &parameters) { bytes in
                var mechanism = CK_MECHANISM(
                    mechanism: type, pParameter: bytes.baseAddress, ulParameterLen: CK_ULONG(bytes.count))
                return try call(&mechanism)
            }
        }
    }
#endif
