#if TPM
    internal import CTPM
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// An open TPM, and the commands that need no session. It serves one thread at a time.
    final class TPMConnection {
        private(set) var esys: OpaquePointer?
        private var sys: OpaquePointer?
        private var tcti: OpaquePointer?

        /// What a handle refers to. The raw value is the handle's first byte.
        enum HandleType: UInt8 {
            case index = 0x01
            case session = 0x02
            case object = 0x80

            func includes(_ handle: TPM2_HANDLE) -> Bool { handle >> 24 == rawValue }
        }

        /// Turns off the log of tpm2-tss, which goes to standard error and can include secrets. This variable is the
        /// only way to do so.
        private static let silenceLog: Void = { setenv("TSS2_LOG", "all+none", 1) }()

        init(_ address: TPMAddress) throws {
            Self.silenceLog
            if let path = address.devicePath { try Self.checkDevice(path) }
            try TPMStatus.check("open a connection", Tss2_TctiLdr_Initialize(address.tcti, &tcti))
            try TPMStatus.check("open a connection", Esys_Initialize(&esys, tcti, nil))
            try TPMStatus.check("open a connection", Esys_GetSysContext(esys, &sys))
            if address.devicePath != nil { setCloseOnExec() }
            do {
                _ = try property(COFFER_TPM_PT_MANUFACTURER)
            } catch let status as TPMStatus where status.code == COFFER_TPM_INITIALIZE {
                // Firmware starts a real TPM at boot. An emulator has none, so Coffer starts it.
                try TPMStatus.check("start", Tss2_Sys_Startup(sys, TPM2_SU_CLEAR))
            }
        }

        deinit {
            if esys != nil { Esys_Finalize(&esys) }
            if tcti != nil { Tss2_TctiLdr_Finalize(&tcti) }
        }

        /// tpm2-tss opens the device without close-on-exec. A child process that inherited it would keep our TPM
        /// handles alive.
        private func setCloseOnExec() {
            var (handles, count): (UnsafeMutablePointer<pollfd>?, Int) = (nil, 0)
            guard Esys_GetPollHandles(esys, &handles, &count) == 0 else { return }
            for handle in UnsafeBufferPointer(start: handles, count: count) {
                _ = fcntl(handle.fd, F_SETFD, FD_CLOEXEC)
            }
            free(handles)
        }

        /// Throws unless the path is a character device, because tpm2-tss would write its commands into any file.
        private static func checkDevice(_ path: String) throws {
            var status = stat()
            let isThere = stat(path, &status) == 0 && access(path, R_OK | W_OK) == 0
            guard isThere, status.st_mode & S_IFMT == S_IFCHR else {
                let reason = isThere ? "it is not a device" : String(cString: strerror(errno))
                throw CofferError(
                    .locked, "cannot open the TPM at \(Path.quoted(path)): \(reason)",
                    hint: "check the path, that the firmware has the TPM on, and that this user is in the group tss"
                ).away(if: !isThere)
            }
        }

        func property(_ property: TPM2_PT) throws -> UInt32 {
            try capability(TPM2_CAP_TPM_PROPERTIES, from: property, count: 1).values.tpmProperties.tpmProperty.0.value
        }

        func handles(of type: HandleType) throws -> [TPM2_HANDLE] {
            var handles: [TPM2_HANDLE] = []
            while true {
                // Page by the handle's low three bytes, because a list of sessions includes policy sessions, whose
                // first byte differs.
                let first = UInt32(type.rawValue) << 24 | (handles.last.map { $0 & 0xFF_FFFF + 1 } ?? 0)
                let (values, hasMore) = try capability(TPM2_CAP_HANDLES, from: first, count: 64)
                let page = values.handles
                handles += withUnsafeBytes(of: page.handle) {
                    Array($0.bindMemory(to: UInt32.self).prefix(Int(page.count)))
                }
                if !hasMore || page.count == 0 { return handles.filter(type.includes) }
            }
        }

        /// The policy of an object or an NV index; nil if the handle is not in use.
        func policy(of handle: TPM2_HANDLE) throws -> [UInt8]? {
            var (object, index, name) = (TPM2B_PUBLIC(), TPM2B_NV_PUBLIC(), TPM2B_NAME())
            guard HandleType.index.includes(handle) else {
                let raw = Tss2_Sys_ReadPublic(sys, handle, nil, &object, &name, nil, nil)
                // The TPM refuses to read the handle of a hash in progress. Such a handle is never Coffer's.
                if raw != 0, TPMStatus(raw: raw, action: "").code != nil { return nil }
                try TPMStatus.check("read an object", raw)
                return object.publicArea.authPolicy.bytes
            }
            do {
                try TPMStatus.check("read an index", Tss2_Sys_NV_ReadPublic(sys, handle, nil, &index, &name, nil))
                return index.nvPublic.authPolicy.bytes
            } catch let status as TPMStatus where status.code == COFFER_TPM_HANDLE {
                return nil
            }
        }

        func flush(_ handle: TPM2_HANDLE) throws {
            try TPMStatus.check("flush a handle", Tss2_Sys_FlushContext(sys, handle))
        }

        /// Wipes the last response, which ESAPI (the high-level API of tpm2-tss) decrypts in its buffer and leaves
        /// there. This sends no command to the TPM.
        func wipeResponse() throws {
            var (start, count): (UnsafePointer<UInt8>?, Int) = (nil, 0)
            try TPMStatus.check("wipe its response", Tss2_Sys_GetRpBuffer(sys, &count, &start))
            wipe(UnsafeMutableRawBufferPointer(start: UnsafeMutablePointer(mutating: start), count: count))
        }

        /// Reads one page of a capability. A short page need not be the last, so check `hasMore`.
        private func capability(_ kind: TPM2_CAP, from first: UInt32, count: UInt32) throws -> (
            values: TPMU_CAPABILITIES, hasMore: Bool
        ) {
            var (data, hasMore) = (TPMS_CAPABILITY_DATA(), TPMI_YES_NO())
            try TPMStatus.check(
                "read its state", Tss2_Sys_GetCapability(sys, nil, kind, first, count, &hasMore, &data, nil))
            return (data.data, hasMore != 0)
        }
    }
#endif
