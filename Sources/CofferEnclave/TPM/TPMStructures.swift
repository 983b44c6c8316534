#if TPM
    internal import CTPM
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets

    /// A TPM2B structure: a 16-bit count, and room for that many bytes or more.
    protocol SizedBuffer {
        init()
    }

    extension TPM2B_DIGEST: SizedBuffer {}
    extension TPM2B_ECC_PARAMETER: SizedBuffer {}
    extension TPM2B_MAX_NV_BUFFER: SizedBuffer {}
    extension TPM2B_NAME: SizedBuffer {}
    extension TPM2B_PRIVATE: SizedBuffer {}

    extension SizedBuffer {
        static var capacity: Int { MemoryLayout<Self>.size - 2 }

        init(_ bytes: some Collection<UInt8>) {
            self.init()
            withUnsafeMutableBytes(of: &self) { whole in
                whole.storeBytes(of: UInt16(bytes.count), as: UInt16.self)
                UnsafeMutableRawBufferPointer(rebasing: whole[2...]).copyBytes(from: bytes)
            }
        }

        /// This copies the secret to the stack, which the caller must scrub.
        init(secret: SecretBytes) {
            self = secret.withBytes { Self($0) }
        }

        var bytes: [UInt8] { withBytes { Array($0) } }

        func withBytes<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
            try withUnsafeBytes(of: self) { whole in
                try body(UnsafeRawBufferPointer(rebasing: whole[2...].prefix(Int(whole.load(as: UInt16.self)))))
            }
        }
    }

    extension TPMS_ECC_POINT {
        init(_ key: NISTPublicKey) {
            self.init(x: TPM2B_ECC_PARAMETER(key.x963[1...32]), y: TPM2B_ECC_PARAMETER(key.x963[33...]))
        }
    }

    /// The public areas of Coffer's objects. They are rebuilt at each load, so they are part of the stored format.
    extension TPM2B_PUBLIC {
        /// A policy that nothing satisfies. It also tells Coffer's objects from those of other programs.
        static let marker: [UInt8] = SHA256.hash(Array("coffer tpm 1".utf8)).bytes

        /// The storage key, which the TPM derives again from its owner's seed until it is cleared.
        static var parent: TPM2B_PUBLIC {
            var parent = TPM2B_PUBLIC(p256For: TPMA_OBJECT_RESTRICTED | TPMA_OBJECT_DECRYPT)
            parent.publicArea.parameters.eccDetail.symmetric = TPMT_SYM_DEF_OBJECT(
                algorithm: TPM2_ALG_AES, keyBits: .init(aes: 128), mode: .init(aes: TPM2_ALG_CFB))
            return parent
        }

        init(keyFor purpose: EnclaveKeyPurpose, publicKey: NISTPublicKey? = nil) {
            self.init(p256For: purpose == .signing ? TPMA_OBJECT_SIGN_ENCRYPT : TPMA_OBJECT_DECRYPT)
            if let publicKey { publicArea.unique.ecc = TPMS_ECC_POINT(publicKey) }
        }

        /// The objects are exempt from the TPM's lockout (`NODA`), since none has an authorization that a person chose.
        private init(p256For use: TPMA_OBJECT) {
            self.init()
            publicArea.type = TPM2_ALG_ECC
            publicArea.nameAlg = TPM2_ALG_SHA256
            publicArea.objectAttributes = [
                TPMA_OBJECT_FIXEDTPM, TPMA_OBJECT_FIXEDPARENT, TPMA_OBJECT_SENSITIVEDATAORIGIN,
                TPMA_OBJECT_USERWITHAUTH, TPMA_OBJECT_ADMINWITHPOLICY, TPMA_OBJECT_NODA,
            ].reduce(use, |)
            publicArea.authPolicy = TPM2B_DIGEST(Self.marker)
            publicArea.parameters.eccDetail.symmetric.algorithm = TPM2_ALG_NULL
            publicArea.parameters.eccDetail.scheme.scheme = TPM2_ALG_NULL
            publicArea.parameters.eccDetail.curveID = TPM2_ECC_NIST_P256
            publicArea.parameters.eccDetail.kdf.scheme = TPM2_ALG_NULL
        }
    }

    /// Owns a structure that ESAPI allocated, and wipes it at the end.
    final class TPMOutput<Structure> {
        var pointer: UnsafeMutablePointer<Structure>?

        func value() throws -> Structure {
            guard let pointer else { throw CofferError(.failed, "tpm2-tss gave no result", hint: "try again") }
            return pointer.pointee
        }

        deinit {
            guard let pointer else { return }
            wipe(UnsafeMutableRawBufferPointer(start: pointer, count: MemoryLayout<Structure>.size))
            Esys_Free(pointer)
        }
    }
#endif
