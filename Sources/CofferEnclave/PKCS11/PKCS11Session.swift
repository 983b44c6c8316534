#if PKCS11
    internal import CPKCS11
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets

    /// The attributes of an object, each as the bytes of its value.
    typealias PKCS11Template = [CK_ATTRIBUTE_TYPE: [UInt8]]

    extension [UInt8] {
        static let yes: [UInt8] = [1]
        static let no: [UInt8] = [0]

        static func number(_ value: CK_ULONG) -> [UInt8] { Swift.withUnsafeBytes(of: value) { Array($0) } }
    }

    /// One session with a token. It serves one thread at a time.
    final class PKCS11Session {
        typealias KeyPair = (public: CK_OBJECT_HANDLE, private: CK_OBJECT_HANDLE)

        let functions: CK_FUNCTION_LIST
        private(set) var handle: CK_SESSION_HANDLE = 0
        /// The RSA keys by which ECDH secrets leave a token that does not let them be read. They end with the session.
        var transportKeys: KeyPair?

        init(_ library: PKCS11Library, slot: PKCS11Slot) throws {
            functions = library.functions
            let flags = CKF_SERIAL_SESSION | (slot.has(CKF_WRITE_PROTECTED) ? 0 : CKF_RW_SESSION)
            try PKCS11Status.check("open a session", functions.C_OpenSession?(slot.id, flags, nil, nil, &handle))
        }

        deinit {
            if handle != 0 { _ = functions.C_CloseSession?(handle) }
        }

        func logIn(pin: SecretBytes) throws {
            func attempt() -> CK_RV? {
                pin.withBytes { pin in
                    functions.C_Login?(
                        handle, CKU_USER, UnsafeMutablePointer(mutating: pin.bytePointer), CK_ULONG(pin.count))
                }
            }
            var result = attempt()
            if result == CKR_USER_ALREADY_LOGGED_IN {
                // All sessions of a process share one login, so the token did not check this PIN. Log out and in again
                // to make it do so.
                try PKCS11Status.check("log out", functions.C_Logout?(handle))
                result = attempt()
            }
            try PKCS11Status.check("log in", result)
        }

        /// Finds all objects that match. A token may return a short page before the end, so only an empty page ends the
        /// search.
        func find(_ template: PKCS11Template) throws -> [CK_OBJECT_HANDLE] {
            try PKCS11Status.check("search", withAttributes(template) { functions.C_FindObjectsInit?(handle, $0, $1) })
            defer { _ = functions.C_FindObjectsFinal?(handle) }
            var objects: [CK_OBJECT_HANDLE] = []
            while true {
                var (page, count) = ([CK_OBJECT_HANDLE](repeating: 0, count: 16), CK_ULONG(0))
                try PKCS11Status.check("search", functions.C_FindObjects?(handle, &page, 16, &count))
                // Dropping repeats also ends the search on a faulty module that returns the same page for ever.
                let new = page.prefix(Int(clamping: count)).filter { !objects.contains($0) }
                if new.isEmpty { return objects }
                objects += new
            }
        }

        /// Reads a public attribute of at most 256 bytes.
        func read(_ type: CK_ATTRIBUTE_TYPE, of object: CK_OBJECT_HANDLE) throws -> [UInt8] {
            var value = [UInt8](repeating: 0, count: 256)
            let count = try value.withUnsafeMutableBytes { try read(type, of: object, into: $0) }
            return Array(value.prefix(count))
        }

        func destroy(_ object: CK_OBJECT_HANDLE) throws {
            try PKCS11Status.check("destroy an object", functions.C_DestroyObject?(handle, object))
        }

        func makeKeyPair(
            by type: CK_MECHANISM_TYPE, public publicHalf: PKCS11Template, private privateHalf: PKCS11Template
        ) throws -> KeyPair {
            var mechanism = CK_MECHANISM(mechanism: type, pParameter: nil, ulParameterLen: 0)
            var (publicKey, privateKey) = (CK_OBJECT_HANDLE(), CK_OBJECT_HANDLE())
            let result = withAttributes(publicHalf) { first, firstCount in
                withAttributes(privateHalf) {
                    functions.C_GenerateKeyPair?(handle, &mechanism, first, firstCount, $0, $1, &publicKey, &privateKey)
                }
            }
            try PKCS11Status.check("make a key", result)
            return (publicKey, privateKey)
        }

        func sign(_ digest: Digest32, with key: CK_OBJECT_HANDLE) throws -> P256Signature {
            var mechanism = CK_MECHANISM(mechanism: CKM_ECDSA, pParameter: nil, ulParameterLen: 0)
            var (hash, pair, count) = (digest.bytes, [UInt8](repeating: 0, count: 64), CK_ULONG(64))
            try PKCS11Status.check("sign", functions.C_SignInit?(handle, &mechanism, key))
            try PKCS11Status.check("sign", functions.C_Sign?(handle, &hash, 32, &pair, &count))
            let halves = pair.prefix(Int(clamping: count))
            return try P256Signature(
                r: Array(halves.prefix(halves.count / 2)), s: Array(halves.suffix(halves.count / 2)))
        }

        func read(
            _ type: CK_ATTRIBUTE_TYPE, of object: CK_OBJECT_HANDLE, into buffer: UnsafeMutableRawBufferPointer
        ) throws -> Int {
            var attribute = CK_ATTRIBUTE(type: type, pValue: buffer.baseAddress, ulValueLen: CK_ULONG(buffer.count))
            try PKCS11Status.check("read an object", functions.C_GetAttributeValue?(handle, object, &attribute, 1))
            return min(Int(clamping: attribute.ulValueLen), buffer.count)
        }

        func withAttributes(
            _ template: PKCS11Template, _ call: (UnsafeMutablePointer<CK_ATTRIBUTE>, CK_ULONG) -> CK_RV?
        ) -> CK_RV? {
            var attributes = template.sorted { $0.key < $1.key }.map { type, value in
                let copy = UnsafeMutableRawPointer.allocate(byteCount: value.count, alignment: 8)
                copy.copyMemory(from: value, byteCount: value.count)
                return CK_ATTRIBUTE(type: type, pValue: copy, ulValueLen: CK_ULONG(value.count))
            }
            defer { for attribute in attributes { attribute.pValue.deallocate() } }
            return call(&attributes, CK_ULONG(template.count))
        }
    }
#endif
