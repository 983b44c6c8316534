#if TPM
    internal import CTPM
    import CofferCrypto
    import CofferEncoding
    import CofferSystem

    extension TPMDevice {
        func findings() throws -> [Finding] {
            try withConnection { [self] tpm in
                let maker = try tpm.property(COFFER_TPM_PT_MANUFACTURER).bigEndianBytes.filter { $0 > 0x20 }
                let keys = try tpm.handles(of: .index).count {
                    try tpm.policy(of: $0)?.starts(with: TPMAuthIndex.marker) == true
                }
                var findings = [
                    Finding(
                        .fine,
                        "the TPM at \(address.tcti), made by \(String(decoding: maker, as: UTF8.self).printable), "
                            + "has \(keys.counted("enclave key"))")
                ]
                let state = try tpm.property(COFFER_TPM_PT_PERMANENT)
                if state & TPMA_PERMANENT_OWNERAUTHSET != 0 {
                    findings.append(
                        Finding(
                            .problem, "the TPM's owner hierarchy has a password, which Coffer cannot give",
                            hint: "remove it with `tpm2_changeauth -c owner`, or choose another enclave"))
                }
                findings += try lockout(of: tpm, isLockedOut: state & TPMA_PERMANENT_INLOCKOUT != 0)
                if address.devicePath != nil, !address.isManaged {
                    findings.append(
                        Finding(
                            .warning, "the TPM is reached without a resource manager, so programs must take turns",
                            advice: "\(.rotateToManagedTPM)"))
                }
                return findings
            }
        }

        private func lockout(of tpm: TPMConnection, isLockedOut: Bool) throws -> [Finding] {
            let failures = try tpm.property(COFFER_TPM_PT_LOCKOUT_COUNTER)
            guard isLockedOut || failures > 0 else { return [] }
            let count =
                "has counted \(failures) of the \(try tpm.property(COFFER_TPM_PT_MAX_AUTH_FAIL)) wrong passphrases that "
                + "lock it, and forgets one every \(try tpm.property(COFFER_TPM_PT_LOCKOUT_INTERVAL)) seconds"
            let hint = "wait, or run `tpm2_dictionarylockout --clear-lockout`"
            return [
                isLockedOut
                    ? Finding(.problem, "the TPM is locked out: it \(count)", hint: hint)
                    : Finding(.warning, "the TPM \(count)", hint: hint)
            ]
        }
    }
#endif
