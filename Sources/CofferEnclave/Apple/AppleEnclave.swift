#if canImport(CryptoKit)
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets
    import CofferSystem
    internal import CryptoKit
    internal import Foundation
    internal import LocalAuthentication
    internal import Security

    /// P-256 keys in a Mac's Secure Enclave. This file is type-checked by `make check-apple`, and has never been run.
    final class AppleEnclave: Enclave {
        private let access: AppleAccess
        private let prompt: ApplePrompt
        private let approval: Lock<(context: LAContext, end: ContinuousClock.Instant)?> = Lock(nil)

        /// How long an approved prompt stays valid. Opening a wallet and signing both use the key, and should take one
        /// prompt.
        private static let approvalTime: Duration = .seconds(30)

        init(access: AppleAccess, prompt: ApplePrompt) throws {
            guard SecureEnclave.isAvailable else { throw AppleFailure.noEnclave }
            self.access = access
            self.prompt = prompt
        }

        func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle {
            let control = try accessControl()
            let (publicKey, key) = try withContext(for: nil) { context -> (Data, Data) in
                switch purpose {
                case .agreement:
                    let key = try SecureEnclave.P256.KeyAgreement.PrivateKey(
                        compactRepresentable: false, accessControl: control, authenticationContext: context)
                    return (key.publicKey.x963Representation, key.dataRepresentation)
                case .signing:
                    let key = try SecureEnclave.P256.Signing.PrivateKey(
                        compactRepresentable: false, accessControl: control, authenticationContext: context)
                    return (key.publicKey.x963Representation, key.dataRepresentation)
                }
            }
            let blob = AppleBlob(enrolment: access == .biometry ? Self.enrolment ?? [] : [], key: Array(key))
            return EnclaveKeyHandle(
                label: label, purpose: purpose, publicKey: try NISTPublicKey(x963: Array(publicKey)), blob: blob.bytes)
        }

        func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey {
            let key = AppleKey(enclave: self, blob: try AppleBlob(bytes: handle.blob), publicKey: handle.publicKey)
            return CheckedKey(key, for: handle.purpose)
        }

        func holdsKey(label: String) -> Bool { true }

        /// The Secure Enclave stores nothing for a key, so deleting the last copy of the handle is what destroys it.
        func destroyKey(label: String) {}

        /// Runs `body` with an authentication context. Threads do so one at a time, so that the user sees only one
        /// prompt.
        fileprivate func withContext<Value>(for blob: AppleBlob?, _ body: (LAContext) throws -> Value) throws -> Value {
            try approval.withLock { approval in
                let kept = approval.flatMap { .now < $0.end ? $0 : nil }
                let context = prompt.context ?? kept?.context ?? newContext()
                approval = nil
                do {
                    let value = try scrubbing(.deep) { try body(context) }
                    approval = kept ?? (context, .now + Self.approvalTime)
                    return value
                } catch let error where !(error is CofferError) {
                    throw AppleFailure(domain: (error as NSError).domain, code: (error as NSError).code)
                        .explained(enrolmentHasChanged: blob?.hasEnrolmentChanged(to: Self.enrolment) == true)
                }
            }
        }

        private func newContext() -> LAContext {
            let context = LAContext()
            context.localizedReason = prompt.reason.flatMap { $0.isEmpty ? nil : $0 } ?? "use a key of your wallet"
            context.interactionNotAllowed = access == .background
            return context
        }

        private func accessControl() throws -> SecAccessControl {
            let flags: [SecAccessControlCreateFlags] = access.flags.map { flag in
                switch flag {
                case .privateKeyUsage: .privateKeyUsage
                case .userPresence: .userPresence
                case .biometryCurrentSet: .biometryCurrentSet
                }
            }
            let protection =
                access.worksWhileLocked
                ? kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly : kSecAttrAccessibleWhenUnlockedThisDeviceOnly
            guard
                let control = SecAccessControlCreateWithFlags(nil, protection, SecAccessControlCreateFlags(flags), nil)
            else { throw CofferError(.failed, "macOS refuses apple:\(access.rawValue)", hint: "choose another option") }
            return control
        }

        private static var enrolment: [UInt8]? {
            let context = LAContext()
            guard context.canEvaluatePolicy(.deviceOwnerAuthenticationWithBiometrics, error: nil) else { return nil }
            return context.domainState.biometry.stateHash.map { Array($0) }
        }
    }

    private struct AppleKey: EnclaveKey {
        let enclave: AppleEnclave
        let blob: AppleBlob
        let publicKey: NISTPublicKey

        func agree(with peer: NISTPublicKey) throws -> SecretBytes {
            try enclave.withContext(for: blob) { context in
                try SecureEnclave.P256.KeyAgreement.PrivateKey(
                    dataRepresentation: Data(blob.key), authenticationContext: context
                )
                .sharedSecretFromKeyAgreement(with: P256.KeyAgreement.PublicKey(x963Representation: peer.x963))
                .withUnsafeBytes { try SecretBytes(copying: $0) }
            }
        }

        func sign(_ digest: Digest32) throws -> P256Signature {
            let pair = try enclave.withContext(for: blob) { context in
                try SecureEnclave.P256.Signing.PrivateKey(
                    dataRepresentation: Data(blob.key), authenticationContext: context
                )
                .signature(for: GivenDigest(bytes: digest.bytes)).rawRepresentation
            }
            return try P256Signature(r: Array(pair.prefix(32)), s: Array(pair.suffix(32)))
        }
    }

    /// A digest that the caller has computed. CryptoKit signs any `Digest`, but cannot make one from bytes.
    private struct GivenDigest: CryptoKit.Digest {
        static let byteCount: Int = 32
        let bytes: [UInt8]

        var description: String { bytes.hex }

        func makeIterator() -> Array<UInt8>.Iterator { bytes.makeIterator() }

        func withUnsafeBytes<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
            try bytes.withUnsafeBytes(body)
        }
    }
#endif
