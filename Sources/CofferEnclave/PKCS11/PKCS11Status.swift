#if PKCS11
    internal import CPKCS11
    import CofferEncoding

    /// An error code from a PKCS#11 module, with the action that failed.
    struct PKCS11Status: Error {
        let code: CK_RV
        let action: String

        static let wrongPIN: PKCS11Status = PKCS11Status(code: CKR_PIN_INCORRECT, action: "log in")

        /// Throws unless the call succeeded. `result` is nil if the module does not implement the function.
        static func check(_ action: String, _ result: CK_RV?) throws {
            if result != CKR_OK { throw PKCS11Status(code: result ?? CKR_FUNCTION_NOT_SUPPORTED, action: action) }
        }

        var isWrongPIN: Bool { [CKR_PIN_INCORRECT, CKR_PIN_INVALID, CKR_PIN_LEN_RANGE].contains(code) }

        /// Whether trying again is harmless. A vague error from a login may hide a wrong PIN, which must not be repeated.
        private var isTransient: Bool {
            action != Self.wrongPIN.action || [CKR_TOKEN_NOT_PRESENT, CKR_DEVICE_REMOVED].contains(code)
        }

        var explained: CofferError {
            guard !isWrongPIN else {
                return .wrongPassphrase(
                    "the passphrase is wrong: it must be the token's user PIN",
                    hint: "check it before you try again, as a token locks after a few; Coffer does not change PINs")
            }
            let failure = "the token cannot \(action) (PKCS#11 error 0x\(String(code, radix: 16)))"
            let (kind, message, advice): (CofferError.Code, String, Phrase) =
                switch code {
                case CKR_PIN_LOCKED:
                    (
                        .locked, "the token has locked its PIN, after too many wrong ones",
                        "have its security officer set a new PIN, or \(.recover)"
                    )
                case CKR_PIN_EXPIRED, CKR_USER_PIN_NOT_INITIALIZED:
                    (.locked, "the token's user PIN has expired or was never set", "set it with the token's own tools")
                case CKR_TOKEN_WRITE_PROTECTED, CKR_DEVICE_MEMORY:
                    (.failed, "\(failure): it is full or write-protected", "make room on it, or allow writing")
                case CKR_FUNCTION_NOT_SUPPORTED, CKR_MECHANISM_INVALID, CKR_MECHANISM_PARAM_INVALID,
                    CKR_CURVE_NOT_SUPPORTED, CKR_TEMPLATE_INCONSISTENT, CKR_ATTRIBUTE_VALUE_INVALID,
                    CKR_ATTRIBUTE_SENSITIVE, CKR_KEY_FUNCTION_NOT_PERMITTED:
                    (.failed, failure, "it must allow P-256 keys, ECDSA, and ECDH whose result can be read")
                default: (.locked, failure, "check that it is connected, then try again")
                }
            return CofferError(kind, message, advice: advice).away(if: kind == .locked && isTransient)
        }
    }
#endif
