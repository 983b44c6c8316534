import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferSystem
import CofferTestSupport
import Testing

@testable import CofferEnclave

/// What every enclave must do.
@Suite struct EnclaveConformance {
    @Test(.enabled(if: BackEnd.tpm.isAvailable || isCI, "needs the trait TPM and scripts/with-services"))
    func `the TPM joins the suite`() { #expect(BackEnd.available.contains(.tpm)) }

    @Test(.enabled(if: BackEnd.pkcs11.isAvailable || isCI, "needs the trait PKCS11 and scripts/with-services"))
    func `PKCS#11 joins the suite`() { #expect(BackEnd.available.contains(.pkcs11)) }

    @Test(arguments: BackEnd.available)
    func `a key agrees with OpenSSL, also after the enclave is opened again`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let handle = try device.open().makeKey(label: newLabel(), for: .agreement)
        let key = try device.open().openKey(handle)
        #expect(key.publicKey == handle.publicKey)
        #expect(try key.agreesWithOpenSSL())
        #expect(try key.agree(with: key.publicKey).equals(device.open().openKey(handle).agree(with: key.publicKey)))
    }

    @Test(arguments: BackEnd.available)
    func `a secret that begins with a zero byte keeps all 32`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let key = try device.newKey().key
        var peer = try NISTPrivateKey(curve: .p256)
        while try peer.agree(with: key.publicKey).withBytes({ $0[0] != 0 }) { peer = try NISTPrivateKey(curve: .p256) }
        #expect(try key.agree(with: peer.publicKey).equals(peer.agree(with: key.publicKey)))
    }

    @Test(arguments: BackEnd.available)
    func `OpenSSL verifies a signature of the digest, and of no other`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let key = try device.newKey(for: .signing).key
        // The last begins as the TPM's own attestations do.
        for start in [[0], [0xFF], [0xFF, 0x54, 0x43, 0x47]] as [[UInt8]] {
            let digest = try Digest32(bytes: start + [UInt8](repeating: start[0], count: 32 - start.count))
            let signature = try key.sign(digest)
            #expect(try key.publicKey.isValid(signature, of: digest))
            #expect(try !key.publicKey.isValid(signature, of: SHA256.hash([])))
        }
    }

    @Test(arguments: BackEnd.available)
    func `a key does only what it was made for, and only on P-256`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let (agreeing, signing) = (try device.newKey().key, try device.newKey(for: .signing).key)
        #expect(failure { try agreeing.sign(SHA256.hash([])) }?.code == .refused)
        #expect(failure { try signing.agree(with: agreeing.publicKey) }?.code == .refused)
        #expect(failure { try agreeing.agree(with: NISTPrivateKey(curve: .p384).publicKey) }?.code == .badInput)
    }

    @Test(arguments: BackEnd.available)
    func `a wrong passphrase is locked, even beside an open key, and harms nothing`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let (key, handle) = try device.newKey()
        for wrong in [usualPassphrase + " ", ""] {
            let error = failure { try device.open(wrong).openKey(handle) }
            #expect(error?.code == .locked)
            #expect(error?.isWrongPassphrase == true)
        }
        #expect(try key.agreesWithOpenSSL())
        #expect(try device.open().openKey(handle).agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.available)
    func `no key is made under an empty passphrase`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        #expect(failure { try device.open("").makeKey(label: newLabel(), for: .agreement) }?.code == .locked)
    }

    @Test(arguments: BackEnd.available)
    func `the last character of a long passphrase counts`(backEnd: BackEnd) throws {
        let long = String(repeating: "é", count: backEnd == .pkcs11 ? 120 : 4000)
        let device = try backEnd.start(pin: long + "a")
        let handle = try device.open(long + "a").makeKey(label: newLabel(), for: .agreement)
        #expect(failure { try device.open(long + "b").openKey(handle) }?.code == .locked)
        #expect(try device.open(long + "a").openKey(handle).agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.available.filter { $0 != .pkcs11 })
    func `an accent opens the key whether it is composed or not`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let handle = try device.open("caf\u{E9}").makeKey(label: newLabel(), for: .agreement)
        #expect(try device.open("cafe\u{301}").openKey(handle).agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.available)
    func `threads use more keys at once than a TPM has slots`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let keys = try (0..<5).map { _ in try device.newKey().key }
        #expect(Set(keys.map(\.publicKey)).count == 5)
        try onThreads(8) { thread in
            let used = (0..<15).map { keys[(thread + $0) % 5] } + (thread == 0 ? [try device.newKey().key] : [])
            let results = try used.map { try $0.agreesWithOpenSSL() }
            #expect(!results.contains(false))
        }
    }

    @Test(arguments: BackEnd.available)
    func `a changed handle does not open`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let (handle, other) = (try device.newKey().handle, try device.newKey().handle)
        let enclave = try device.open()
        func refusal(blob: [UInt8], publicKey: NISTPublicKey = handle.publicKey) -> CofferError.Code? {
            failure {
                try enclave.openKey(
                    EnclaveKeyHandle(label: handle.label, purpose: .agreement, publicKey: publicKey, blob: blob))
            }?.code
        }
        #expect(refusal(blob: handle.blob, publicKey: other.publicKey) == .damaged)
        #expect(refusal(blob: [2] + handle.blob.dropFirst()) == .damaged)
        #expect(refusal(blob: handle.blob + [UInt8](repeating: 1, count: 5000)) != nil)
        var random = SeededRandom(seed: 6)
        // The software enclave's costs come first, and a change to them would take long to find.
        let header = Array(handle.blob.prefix(9))
        for _ in 0..<12 {
            let code = refusal(blob: header + random.mutate(Array(handle.blob.dropFirst(9))))
            #expect(code == .damaged || code == .locked)
        }
        #expect(refusal(blob: handle.blob) == nil)
    }

    @Test(arguments: BackEnd.available)
    func `destroying a label that was never used is no error, and spares other keys`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        let handle = try device.newKey().handle
        try device.open().destroyKey(label: newLabel())
        #expect(try device.open().openKey(handle).agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.available)
    func `a sound enclave has only fine findings`(backEnd: BackEnd) throws {
        let device = try backEnd.start()
        #expect(device.spec.diagnose().map(\.level) == [.fine])
    }
}

/// What every enclave that is a device must do as well.
@Suite(.enabled(if: !BackEnd.hardware.isEmpty, "needs the traits TPM or PKCS11, and scripts/with-services"))
struct HardwareConformance {
    @Test(arguments: BackEnd.hardware)
    func `a destroyed key does not open from a copy of its handle`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let (retired, kept) = (try device.newKey().handle, try device.newKey().handle)
        for _ in 0..<2 { try device.open().destroyKey(label: retired.label) }
        #expect(failure { try device.open().openKey(retired) }?.code == .locked)
        #expect(try device.open().openKey(kept).agreesWithOpenSSL())
        #expect(try [retired, kept].map { try device.spec.showsKey(label: $0.label) } == [false, true])
        #expect(try [retired, kept].map { try device.open().holdsKey(label: $0.label) } == [false, true])
    }

    @Test(arguments: BackEnd.hardware)
    func `a label in use is not taken over`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let handle = try device.newKey().handle
        #expect(failure { try device.open().makeKey(label: handle.label, for: .agreement) }?.code == .exists)
        #expect(try device.open().openKey(handle).agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.hardware)
    func `the device itself holds a key to its purpose`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let handle = try device.newKey().handle
        let relabelled = EnclaveKeyHandle(
            label: handle.label, purpose: .signing, publicKey: handle.publicKey, blob: handle.blob)
        #expect(failure { try device.open().openKey(relabelled).sign(SHA256.hash([])) } != nil)
    }

    @Test(arguments: BackEnd.hardware)
    func `a handle opens on no other device`(backEnd: BackEnd) throws {
        let (device, other) = (try backEnd.startHardware(), try backEnd.startHardware())
        let handle = try device.newKey().handle
        let error = failure { try other.open().openKey(handle) }
        #expect(error?.code == .locked)
        #expect(error?.advice.names(.recover) == true)
    }

    @Test(arguments: BackEnd.hardware)
    func `a wiped device has lost its keys, and makes new ones only when asked`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let (key, handle) = try device.newKey()
        try device.wipe()
        for error in [failure { try key.agreesWithOpenSSL() }, failure { try device.open().openKey(handle) }] {
            #expect(error?.code == .locked)
            #expect(error?.advice.names(.recover) == true)
        }
        #expect(try device.newKey().key.agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.hardware)
    func `a device that is away is locked, and its open keys work once it is back`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let (enclave, (key, handle)) = (try device.open(), try device.newKey())
        #expect(try key.agreesWithOpenSSL())
        try device.leave()
        for _ in 0..<2 { #expect(failure { try key.agreesWithOpenSSL() }?.code == .locked) }
        #expect(failure { try enclave.holdsKey(label: handle.label) }?.code == .locked)
        #expect(failure { try enclave.destroyKey(label: handle.label) }?.code == .locked)
        #expect(device.spec.diagnose().map(\.level) == [.problem])
        try device.comeBack()
        #expect(try key.agreesWithOpenSSL())
    }

    @Test(arguments: BackEnd.hardware)
    func `a device that was away between two calls is not missed`(backEnd: BackEnd) throws {
        let device = try backEnd.startHardware()
        let key = try device.newKey().key
        #expect(try key.agreesWithOpenSSL())
        try device.leave()
        try device.comeBack()
        #expect(try key.agreesWithOpenSSL())
    }
}
