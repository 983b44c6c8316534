#if TPM
    internal import CTPM
    import CofferEncoding

    /// An error code from the TPM or from tpm2-tss, with the action that failed.
    struct TPMStatus: Error {
        let raw: TSS2_RC
        let action: String

        static func check(_ action: String, _ raw: TSS2_RC) throws {
            if raw != 0 { throw TPMStatus(raw: raw, action: action) }
        }

        /// The TPM's error code, without the bits that say which handle, session or parameter was at fault. It is nil
        /// if the error did not come from the TPM.
        var code: TSS2_RC? {
            // Layer 0 is the TPM. A resource manager uses the same codes in layers 11 and 12.
            guard [0, 11, 12].contains(raw >> 16) else { return nil }
            return raw & 0x80 == 0 ? raw & 0xFFFF : raw & 0xBF
        }

        var blamesParameter: Bool { code != nil && raw & 0xC0 == 0xC0 }

        /// Whether the TPM cannot be reached, is still starting, or is busy with other programs.
        private var isTransient: Bool {
            [
                nil, COFFER_TPM_TESTING, COFFER_TPM_RETRY, COFFER_TPM_NV_UNAVAILABLE, COFFER_TPM_OBJECT_MEMORY,
                COFFER_TPM_SESSION_MEMORY, COFFER_TPM_SESSION_HANDLES,
            ].contains(code)
        }

        func explained(at address: TPMAddress) -> CofferError {
            let (kind, message, advice): (CofferError.Code, String, Phrase) =
                switch code {
                case COFFER_TPM_LOCKOUT:
                    (
                        .locked, "the TPM is locked out, after too many wrong passphrases or losses of power",
                        "wait (\(.diagnosis) says how long), or run `tpm2_dictionarylockout --clear-lockout`"
                    )
                case COFFER_TPM_BAD_AUTH, COFFER_TPM_HIERARCHY:
                    (
                        .locked, "the TPM does not let Coffer \(action): \(text)",
                        "its owner hierarchy must be on and have no password; \(.diagnose)"
                    )
                case COFFER_TPM_OBJECT_MEMORY, COFFER_TPM_SESSION_MEMORY, COFFER_TPM_SESSION_HANDLES:
                    (
                        .locked, "other programs have filled the TPM's slots for keys or sessions",
                        "use the kernel's resource manager, tpm:device:/dev/tpmrm0, or stop those programs"
                    )
                case COFFER_TPM_NV_SPACE:
                    (
                        .failed, "the TPM has no room for another key",
                        "delete enclave keys that are not in use; \(.diagnosis) counts them"
                    )
                case nil:
                    (
                        .locked, "cannot reach the TPM at \(address.tcti) to \(action): \(text)",
                        "check that it is there and that this user may open it, then try again"
                    )
                default: (.locked, "the TPM cannot \(action): \(text)", "\(.diagnose), then try again")
                }
            return CofferError(kind, message, advice: advice).away(if: isTransient)
        }

        private var text: String { String(cString: Tss2_RC_Decode(raw)) }
    }
#endif
