#if TPM
    internal import CTPM
    import CofferEncoding
    import CofferSecrets

    /// A key that is loaded into the TPM on demand. Only a call that `TPMDevice` runs may use it.
    final class TPMObject: @unchecked Sendable {
        /// The saved context, from which the TPM can reload the key quickly. It is valid until the TPM restarts.
        fileprivate var saved: TPMOutput<TPMS_CONTEXT>?
    }

    /// Everything that a process keeps loaded in a TPM: one salted session and one object.
    ///
    /// Each new object is loaded and then the previous one is flushed, so two of the TPM's slots are enough for any
    /// number of keys.
    final class TPMSession {
        let tpm: TPMConnection
        let processLock: TPMProcessLock?
        /// The name (a hash) of the TPM's storage key. It changes when the TPM is cleared.
        private(set) var parentName: [UInt8] = []

        private let parent: TPMObject
        private var session: ESYS_TR = ESYS_TR_NONE
        private var resident: (object: TPMObject, handle: ESYS_TR)?
        private var record: TPMProcessLock.Record = TPMProcessLock.Record()

        /// The storage key's authorization, which is not secret. ESAPI keeps the last authorization that a session
        /// used, so using the storage key overwrites any secret one with these 32 bytes.
        private static var parentAuthorization: TPM2B_AUTH { TPM2B_AUTH([UInt8](repeating: 0xFF, count: 32)) }

        init(at address: TPMAddress, parent: TPMObject) throws {
            self.parent = parent
            processLock = address.isManaged ? nil : try TPMProcessLock(at: address)
            tpm = try TPMConnection(address)
            if let processLock {
                try processLock.flushLeftovers(tpm)
                record.others = try tpm.handles(of: .object) + tpm.handles(of: .session)
            }
        }

        /// Flushes this process's handles, unless a resource manager does so. If the TPM cannot be reached, they stay
        /// in the lock file for the lock's next holder to flush.
        deinit {
            try? processLock?.flushLeftovers(tpm)
        }

        /// Starts the session. Its salt is encrypted to the storage key, so that an eavesdropper on the bus cannot
        /// derive the session's key.
        func start() throws {
            let parent = try loadParent()
            let name = TPMOutput<TPM2B_NAME>()
            try TPMStatus.check("name its storage key", Esys_TR_GetName(tpm.esys, parent, &name.pointer))
            parentName = try name.value().bytes
            var cipher = TPMT_SYM_DEF(algorithm: TPM2_ALG_AES, keyBits: .init(aes: 128), mode: .init(aes: TPM2_ALG_CFB))
            session = try makeHandle(.session, "start a session") { session in
                Esys_StartAuthSession(
                    tpm.esys, parent, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE, nil, TPM2_SE_HMAC,
                    &cipher, TPM2_ALG_SHA256, &session)
            }
        }

        /// Whether the first parameter of the command or of its response is a secret, which the session must encrypt.
        enum Secret {
            case none, sent, received
        }

        /// Sets up the session to authorize the next command, and returns its handle.
        func authorizing(secret: Secret) throws -> ESYS_TR {
            let encryption: TPMA_SESSION =
                secret == .sent ? TPMA_SESSION_DECRYPT : secret == .received ? TPMA_SESSION_ENCRYPT : 0
            try TPMStatus.check(
                "set up its session",
                Esys_TRSess_SetAttributes(tpm.esys, session, TPMA_SESSION_CONTINUESESSION | encryption, 0xFF))
            return session
        }

        /// Gives ESAPI the authorization of an object or index while `body` runs, and overwrites it afterwards.
        func withAuthorization<Value>(_ secret: SecretBytes, to handle: ESYS_TR, _ body: () throws -> Value) throws
            -> Value
        {
            try setAuthorization(TPM2B_AUTH(secret: secret), of: handle)
            defer { try? setAuthorization(Self.parentAuthorization, of: handle) }
            return try body()
        }

        func loadParent() throws -> ESYS_TR {
            let handle = try load(parent) {
                var (template, sensitive, registers) = (
                    TPM2B_PUBLIC.parent, TPM2B_SENSITIVE_CREATE(), TPML_PCR_SELECTION()
                )
                sensitive.sensitive.userAuth = Self.parentAuthorization
                return try makeHandle(.object, "make its storage key") { handle in
                    Esys_CreatePrimary(
                        tpm.esys, ESYS_TR_RH_OWNER, ESYS_TR_PASSWORD, ESYS_TR_NONE, ESYS_TR_NONE, &sensitive, &template,
                        nil, &registers, &handle, nil, nil, nil, nil)
                }
            }
            try setAuthorization(Self.parentAuthorization, of: handle)
            return handle
        }

        /// Loads the object in place of the previous one. It uses the saved context if that is still valid, and
        /// `loadAnew` otherwise.
        func load(_ object: TPMObject, or loadAnew: () throws -> ESYS_TR) throws -> ESYS_TR {
            if let resident, resident.object === object { return resident.handle }
            let restored = object.saved.flatMap { saved in
                try? makeHandle(.object, "load a key") { Esys_ContextLoad(tpm.esys, saved.pointer, &$0) }
            }
            let handle = try restored ?? loadAnew()
            if let previous = resident?.handle {
                let number = try number(of: previous)
                try TPMStatus.check("flush a key", Esys_FlushContext(tpm.esys, previous))
                record.own.removeAll { $0 == number }
                try processLock?.write(record)
            }
            resident = (object, handle)
            if restored == nil {
                let saved = TPMOutput<TPMS_CONTEXT>()
                try TPMStatus.check("save a key", Esys_ContextSave(tpm.esys, handle, &saved.pointer))
                object.saved = saved
            }
            return handle
        }

        /// Runs a command that makes a handle. The lock file is updated before and after, so that another process can
        /// flush the handle if this one is killed at any point.
        func makeHandle(_ type: TPMConnection.HandleType, _ action: String, _ command: (inout ESYS_TR) -> TSS2_RC)
            throws -> ESYS_TR
        {
            record.pending = type
            try processLock?.write(record)
            var handle = ESYS_TR_NONE
            let status = TPMStatus(raw: command(&handle), action: action)
            // If the error came from the transport and not from the TPM, the handle may exist, so it stays recorded as
            // pending.
            if status.code != nil {
                if status.raw == 0 { record.own.append(try number(of: handle)) }
                record.pending = nil
                try processLock?.write(record)
            }
            guard status.raw == 0 else { throw status }
            return handle
        }

        private func number(of handle: ESYS_TR) throws -> TPM2_HANDLE {
            var number = TPM2_HANDLE()
            try TPMStatus.check("find a handle", Esys_TR_GetTpmHandle(tpm.esys, handle, &number))
            return number
        }

        private func setAuthorization(_ value: TPM2B_AUTH, of handle: ESYS_TR) throws {
            var value = value
            try TPMStatus.check("take an authorization", Esys_TR_SetAuth(tpm.esys, handle, &value))
        }
    }
#endif
