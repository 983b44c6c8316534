#if PKCS11
    internal import CPKCS11
    import CofferEncoding
    import CofferSystem

    extension PKCS11Module {
        /// Searches without logging in, so it can find only the key's public object. The result is nil if the token shows
        /// no object at all, as YubiHSM 2 and CloudHSM never do before a login. SoftHSM is known to hide no public key.
        func showsKey(label: String, on uri: PKCS11URI) throws -> Bool? {
            try withSlot(for: uri) { library, slot in
                guard let session = try? PKCS11Session(library, slot: slot) else { return nil }
                if (try? session.find(.named(label)))?.isEmpty == false { return true }
                let showsOthers = (try? session.find([CKA_CLASS: .number(CKO_PUBLIC_KEY)]))?.isEmpty == false
                return showsOthers || slot[.model].hasPrefix("SoftHSM") ? false : nil
            }
        }

        func findings(for uri: PKCS11URI) throws -> [Finding] {
            try withSlot(for: uri) { library, slot in
                let make = "\(slot[.manufacturer]) \(slot[.model])".printable
                var findings = [Finding(.fine, "the token \(slot[.token].quoted) (\(make)) is present")]
                let needs = [(CKM_EC_KEY_PAIR_GEN, "making EC keys"), (CKM_ECDH1_DERIVE, "ECDH"), (CKM_ECDSA, "ECDSA")]
                for (mechanism, name) in needs where !library.supports(mechanism, in: slot) {
                    findings.append(
                        Finding(.problem, "the token does not offer \(name)", hint: "turn it on, or use another token"))
                }
                if slot.has(CKF_USER_PIN_LOCKED) || !slot.has(CKF_USER_PIN_INITIALIZED) {
                    let code = slot.has(CKF_USER_PIN_LOCKED) ? CKR_PIN_LOCKED : CKR_USER_PIN_NOT_INITIALIZED
                    findings.append(Finding(PKCS11Status(code: code, action: "log in").explained))
                } else if slot.has(CKF_USER_PIN_COUNT_LOW | CKF_USER_PIN_FINAL_TRY) {
                    let danger = slot.has(CKF_USER_PIN_FINAL_TRY) ? "the next one" : "more"
                    findings.append(
                        Finding(
                            .warning, "the token was given a wrong PIN, and \(danger) may lock it",
                            hint: "check the passphrase file; a right PIN resets the count"))
                }
                return findings
            }
        }
    }
#endif
