#if TPM
    import CofferCrypto
    import CofferEncoding
    import CofferSecrets
    import CofferSystem
    import CofferTestSupport
    import Testing

    @testable import CofferEnclave

    private struct WeakSession: @unchecked Sendable {
        weak var session: TPMSession?
    }

    @Suite(.enabled(if: BackEnd.tpm.isAvailable, "needs scripts/with-services")) struct TPMTests {
        let tpm: EmulatedTPM

        init() throws {
            tpm = try EmulatedTPM()
        }

        @Test func `a thousand agreements from threads keep two handles at most, and none once idle`() throws {
            let key = try tpm.newKey().key
            try onThreads(4) { _ in for _ in 0..<250 { _ = try key.agree(with: key.publicKey) } }
            #expect(try tpm.handles().count <= 2)
            try eventually { try tpm.handles().isEmpty }
            #expect(try key.agreesWithOpenSSL())
        }

        @Test func `where a resource manager is assumed, an idle session is dropped too`() throws {
            var address = try TPMAddress(parsing: tpm.tcti)
            address.isManaged = true
            let enclave = TPMEnclave(device: .at(address), passphrase: Passphrase(try SecretBytes(copying: [1])))
            let key = try enclave.openKey(enclave.makeKey(label: newLabel(), for: .agreement))
            #expect(try key.agreesWithOpenSSL())
            #expect(try TPMDevice.at(address).withSession { $0.processLock == nil })
            // Dropping the session closes its connection, upon which a resource manager flushes its handles.
            let watched = try TPMDevice.at(address).withSession { WeakSession(session: $0) }
            try eventually { watched.session == nil }
        }

        @Test func `a wrong passphrase reaches the TPM once, however often it is given`() throws {
            let handle = try tpm.newKey().handle
            for _ in 0..<5 { #expect(failure { try tpm.open("wrong").openKey(handle) }?.code == .locked) }
            #expect(try tpm.failedTries() == 1)
            #expect(tpm.spec.diagnose().map(\.level) == [.fine, .warning])
        }

        @Test func `a lockout is explained, spares open keys, and ends`() throws {
            let (key, handle) = try tpm.newKey()
            for wrong in ["one", "two", "three"] { #expect(failure { try tpm.open(wrong).openKey(handle) } != nil) }
            let error = failure { try tpm.open().openKey(handle) }
            #expect(error?.code == .locked)
            #expect(error?.message.hasPrefix("the TPM is locked out") == true)
            #expect(tpm.spec.diagnose().last?.message.has("counted 3 of the 3") == true)
            #expect(try key.agreesWithOpenSSL())
            #expect(failure { try tpm.newKey() }?.code == .locked)
            #expect(try tpm.handles(["nv-index"]).count == 1)
            try tpm.tool("dictionarylockout", "--clear-lockout")
            #expect(try tpm.open().openKey(handle).agreesWithOpenSSL())
        }

        @Test func `another TPM is never shown the passphrase`() throws {
            let other = try EmulatedTPM()
            let handle = try tpm.newKey().handle
            _ = try other.open("another").makeKey(label: handle.label, for: .agreement)
            #expect(failure { try other.open().openKey(handle) }?.message.has("another TPM") == true)
            #expect(try other.failedTries() == 0)
        }

        @Test func `a retired blob stays useless when its index is made anew`() throws {
            let handle = try tpm.newKey().handle
            try tpm.open("forgotten").destroyKey(label: handle.label)
            #expect(try tpm.handles(["nv-index"]) == [])
            _ = try tpm.open().makeKey(label: handle.label, for: .agreement)
            #expect(failure { try tpm.open().openKey(handle).agreesWithOpenSSL() }?.code == .locked)
        }

        @Test func `the owner cannot read a key's authorization`() throws {
            _ = try tpm.newKey()
            let attributes = try tpm.tool("nvreadpublic").split(separator: "\n").filter { String($0).has("authread") }
            #expect(attributes.map { String($0).trimmed } == ["friendly: authwrite|writeall|authread|written"])
        }

        @Test func `an index of another program in a key's place is left alone`() throws {
            let label = try tpm.newKey().handle.label
            let place = try tpm.handles(["nv-index"])[0]
            try tpm.open().destroyKey(label: label)
            try tpm.tool("nvdefine", place, "--size", "8")
            let handle = try tpm.open().makeKey(label: label, for: .agreement)
            #expect(try tpm.open().openKey(handle).agreesWithOpenSSL())
            #expect(tpm.spec.diagnose()[0].message.hasSuffix("has 1 enclave key"))
            try tpm.open().destroyKey(label: label)
            #expect(try tpm.handles(["nv-index"]) == [place])
        }

        @Test func `objects of other programs are never flushed, even when they fill the TPM`() throws {
            let key = try tpm.newKey().key
            for count in 1...3 {
                try eventually { try tpm.handles().count == count - 1 }
                try tpm.tool("createprimary", "--key-algorithm", "ecc", "--quiet")
                let error = failure { try key.agreesWithOpenSSL() }
                #expect(count == 1 ? error == nil : error?.message.hasPrefix("other programs have filled") == true)
            }
            #expect(try tpm.handles().count == 3)
            try tpm.tool("flushcontext", "--transient-object")
            #expect(try key.agreesWithOpenSSL())
        }

        @Test func `a password on the owner hierarchy is named`() throws {
            _ = tpm.spec.diagnose()
            try tpm.tool("changeauth", "--object-context", "owner", "secret")
            #expect(failure { try tpm.newKey() }?.hint.has("owner hierarchy") == true)
            #expect(tpm.spec.diagnose().map(\.level) == [.fine, .problem])
        }

        @Test func `a holder makes way for a waiter, and a waiter gives up on one that is stuck`() throws {
            let key = try tpm.newKey().key
            let (address, isDone) = (try TPMAddress(parsing: tpm.tcti), Lock(false))
            let busy = Background { while !isDone.withLock({ $0 }) { _ = try key.agree(with: key.publicKey) } }
            do {
                let lock = try TPMProcessLock(at: address)
                isDone.withLock { $0 = true }
                #expect(try tpm.handles() == [])
                #expect(failure { try TPMProcessLock(at: address, timeout: .milliseconds(10)) }?.code == .locked)
                withExtendedLifetime(lock) {}
            }
            try busy.join()
        }

        @Test func `a file in a device's place is not written to`() throws {
            let folder = try TemporaryFolder()
            try AtomicFile.create(folder["tpmrm0"]) { _ in }
            let findings = try EnclaveSpec(parsing: "tpm:device:\(folder["tpmrm0"])").diagnose()
            #expect(findings.first?.message.hasSuffix("it is not a device") == true)
            #expect(try Path.status(of: folder["tpmrm0"])?.size == 0)
        }
    }
#endif
