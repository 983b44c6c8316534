#if PKCS11
    internal import CPKCS11
    import CofferEncoding
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// A token, as its slot describes it before any login.
    struct PKCS11Slot {
        let id: CK_SLOT_ID
        let info: CK_TOKEN_INFO

        subscript(attribute: PKCS11URI.Attribute) -> String {
            switch attribute {
            case .token: Self.text(info.label)
            case .serial: Self.text(info.serialNumber)
            case .manufacturer: Self.text(info.manufacturerID)
            case .model: Self.text(info.model)
            case .slotID: String(id)
            }
        }

        /// A string that identifies the token, whichever slot it is in.
        var identity: String { [.manufacturer, .model, .serial, .token].map { self[$0] }.joined(separator: "\n") }

        func has(_ flag: CK_FLAGS) -> Bool { info.flags & flag != 0 }

        private static func text(_ padded: some Any) -> String {
            withUnsafeBytes(of: padded) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self).trimmed }
        }
    }

    /// A loaded module's function table, with the calls that need no session.
    struct PKCS11Library {
        let path: String
        let functions: CK_FUNCTION_LIST

        /// Loads the module. It is never unloaded, because few modules survive that.
        init(path: String) throws {
            let hint = "check module-path: it names the library of the token's maker"
            guard let library = dlopen(path, RTLD_NOW | RTLD_LOCAL) else {
                let reason = dlerror().map { String(cString: $0) } ?? path
                throw CofferError(.locked, "cannot load the PKCS#11 module \(reason.printable)", hint: hint)
            }
            var list: UnsafeMutablePointer<CK_FUNCTION_LIST>?
            let entry = unsafeBitCast(dlsym(library, "C_GetFunctionList"), to: CK_C_GetFunctionList?.self)
            guard entry?(&list) == CKR_OK, let list else {
                throw CofferError(.locked, "\(Path.quoted(path)) is not a PKCS#11 module", hint: hint)
            }
            (self.path, functions) = (path, list.pointee)
        }

        /// Initializes the module. Returns false if another part of the program already has, in which case Coffer must
        /// not finalize it.
        func initialize() throws -> Bool {
            var arguments = CK_C_INITIALIZE_ARGS()
            arguments.flags = CKF_OS_LOCKING_OK
            let result = functions.C_Initialize?(&arguments) ?? CKR_FUNCTION_NOT_SUPPORTED
            guard result == CKR_OK || result == CKR_CRYPTOKI_ALREADY_INITIALIZED else {
                throw CofferError.away(
                    "the PKCS#11 module \(Path.quoted(path)) cannot start (error 0x\(String(result, radix: 16)))",
                    advice: "check its configuration, and that this user can reach its tokens")
            }
            return result == CKR_OK
        }

        /// The tokens that are present and initialized.
        func slots() throws -> [PKCS11Slot] {
            var count: CK_ULONG = 0
            try PKCS11Status.check("be listed", functions.C_GetSlotList?(1, nil, &count))
            var ids = [CK_SLOT_ID](repeating: 0, count: Int(clamping: count))
            try PKCS11Status.check("be listed", functions.C_GetSlotList?(1, &ids, &count))
            return ids.prefix(Int(clamping: count)).compactMap { try? slot($0) }.filter {
                $0.has(CKF_TOKEN_INITIALIZED)
            }
        }

        func slot(_ id: CK_SLOT_ID) throws -> PKCS11Slot {
            var info = CK_TOKEN_INFO()
            try PKCS11Status.check("be reached", functions.C_GetTokenInfo?(id, &info))
            return PKCS11Slot(id: id, info: info)
        }

        /// The token that matches the URI. It is an error if several do, since trying a PIN on the wrong one could lock
        /// it.
        func slot(for uri: PKCS11URI) throws -> PKCS11Slot {
            let all = try slots()
            let matches = all.filter { slot in uri.wanted.allSatisfy { slot[$0.key] == $0.value } }
            guard let slot = matches.first else {
                let present = all.isEmpty ? "none at all" : all.prefix(8).map { $0[.token].quoted }.listed()
                throw CofferError.away(
                    "no token fits the PKCS#11 URI; its module has \(present)",
                    advice: "check the URI, and connect the token; if it was wiped or lost, \(.recover)")
            }
            guard matches.count == 1 else {
                throw CofferError(
                    .locked, "\(matches.count) tokens fit the PKCS#11 URI",
                    hint: "add serial= with \(matches.prefix(8).map { $0[.serial].printable }.listed(with: "or"))")
            }
            return slot
        }

        func supports(_ mechanism: CK_MECHANISM_TYPE, in slot: PKCS11Slot) -> Bool {
            var info = CK_MECHANISM_INFO()
            return functions.C_GetMechanismInfo?(slot.id, mechanism, &info) == CKR_OK
        }
    }
#endif
