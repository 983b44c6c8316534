import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferSystem
import CofferTestSupport
import Testing

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

struct SecretTests {
    @Test func `memory that held a secret is zero when it is lent again`() throws {
        for size in [1, 32, 65, 5000, 16384, 40000] {
            for _ in 0..<3 {
                _ = try SecretBytes(count: size) { buffer in
                    #expect(buffer.allSatisfy { $0 == 0 })
                    buffer.initializeMemory(as: UInt8.self, repeating: 0xA5)
                }
            }
        }
    }

    @Test func `OpenSSL has the allocator that wipes`() throws {
        #expect(try SecretMemory.protection().wipesOpenSSLHeap)
    }

    @Test func `OpenSSL still works while the process exits`() async {
        await #expect(processExitsWith: .success) {
            // Set before OpenSSL's first use, this would run after its cleanup.
            atexit { if (try? SymmetricKey(derivedFrom: .random(count: 32), info: "")) == nil { _exit(1) } }
            _ = try SymmetricKey(derivedFrom: .random(count: 32), info: "")
        }
    }

    @Test func `printing or dumping a key shows none of it`() throws {
        let key = try PrivateKey(SecretBytes(copying: Array(repeating: 0x46, count: 32)))
        var shown = "\(key)"
        dump(key, to: &shown)
        #expect(!shown.contains("46") && !shown.contains("70") && !shown.contains("0x"))
    }

    @Test(arguments: [
        Array("a b ".utf8), Array("a b \n".utf8), Array("\u{FEFF}a b \r\n".utf8),
        hex("fffe61002000620020000d000a00"),
    ])
    func `a mark and one line end are no part of a passphrase`(saved: [UInt8]) throws {
        #expect(try SecretBytes(copying: saved).asPassphrase().withBytes(Array.init) == Array("a b ".utf8))
    }

    @Test func `a second line end is part of a passphrase`() throws {
        #expect(try SecretBytes(copying: "a\n\n".utf8).asPassphrase().count == 2)
    }

    @Test func `a source without end is refused at the limit`() {
        #expect(failure { try SecretBytes.contents(ofFile: "/dev/zero") } == SizeLimit.keyFile.exceeded)
    }

    @Test func `text is normalized as Unicode says`() throws {
        let text = try SecretBytes(copying: "\u{FF4B}\u{F1}".utf8)
        #expect(try text.normalized(.nfkd)?.withBytes(Array.init) == Array("kn\u{303}".utf8))
        #expect(try text.normalized(.nfkc)?.withBytes(Array.init) == Array("k\u{F1}".utf8))
        #expect(try SecretBytes(copying: [0xFF]).normalized(.nfkd) == nil)
    }

    @Test func `a run of accents that would take long to sort is refused`() throws {
        func accents(_ pairs: Int) throws -> SecretBytes {
            try SecretBytes(copying: String(repeating: "\u{301}\u{316}", count: pairs).utf8)
        }
        #expect(try accents(2048).normalized(.nfkd)?.count == 8192)
        #expect(failure { try accents(2049).normalized(.nfkd) }?.code == .badInput)
    }

    @Test func `HKDF gives RFC 5869's third case`() throws {
        let key = try SymmetricKey(derivedFrom: SecretBytes(copying: Array(repeating: 0x0B, count: 22)), info: "")
        #expect(
            key.bytes.withBytes(Array.init).hex == "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d")
    }

    @Test func `sealed bytes open only whole and unchanged`() throws {
        let key = try SymmetricKey()
        let sealed = try key.seal(SecretBytes(copying: "secret".utf8), header: [1, 2])
        #expect(try key.open(sealed, headerCount: 2) == Array("secret".utf8))
        for index in sealed.indices {
            var changed = sealed
            changed[index] ^= 1
            #expect(try key.open(changed, headerCount: 2) == nil)
            #expect(try key.openSecret(Array(sealed[..<index]), headerCount: 2) == nil)
        }
    }

    @Test(arguments: NISTCurve.allCases)
    func `an envelope opens only unchanged and with its own key`(curve: NISTCurve) throws {
        let (key, stranger) = (try NISTPrivateKey(curve: curve), try NISTPrivateKey(curve: curve))
        let algorithm = ECIESAlgorithm.cofactorVariableIV
        let envelope = try algorithm.encrypt(SecretBytes(copying: "secret".utf8), to: key.publicKey)
        #expect(try algorithm.decrypt(envelope, on: curve, agree: key.agree) == Array("secret".utf8))
        #expect(failure { try algorithm.decrypt(envelope, on: curve, agree: stranger.agree) }?.code == .badInput)
        for index in envelope.indices {
            var changed = envelope
            changed[index] ^= 1
            #expect(failure { try algorithm.decryptSecret(changed, on: curve, agree: key.agree) }?.code == .badInput)
        }
    }
}
