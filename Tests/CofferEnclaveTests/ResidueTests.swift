#if os(Linux)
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

    @testable import CofferEnclave

    /// Searches this process for what the enclaves' libraries might keep. One scan could find another's buffer.
    @Suite(.serialized, .disabled(if: isSanitized, "a sanitizer's shadow memory is terabytes, too much to scan"))
    struct ResidueTests {
        @Test func `the scan finds a secret that was left on purpose`() throws {
            let secret = try SecretBytes.random(count: 32)
            #expect(try !isInOrdinaryMemory(secret))
            let copy = secret.withBytes { Array($0) }
            #expect(try withExtendedLifetime(copy) { try isInOrdinaryMemory(secret) })
        }

        @Test(arguments: BackEnd.available)
        func `no ECDH secret is left in ordinary memory`(backEnd: BackEnd) throws {
            let device = try backEnd.start()
            let key = try device.newKey().key
            let secret = try key.agree(with: NISTPrivateKey(curve: .p256).publicKey)
            #expect(try withExtendedLifetime((device, key)) { try !isInOrdinaryMemory(secret) })
        }

        @Test(arguments: BackEnd.available)
        func `no passphrase is left in ordinary memory, be it right or wrong`(backEnd: BackEnd) throws {
            let device = try backEnd.start()
            let (secret, wrong) = (try SecretBytes.random(count: 40), try SecretBytes.random(count: 40))
            // A token's PIN is set by a command's argument, so only a wrong one can be kept out of this process.
            let right = backEnd == .pkcs11 ? try SecretBytes(copying: usualPassphrase.utf8) : secret
            let enclave = try device.spec.open(passphrase: Passphrase(right), cost: .low)
            let handle = try enclave.makeKey(label: newLabel(), for: .agreement)
            // What a TPM is given in a passphrase's place would serve as well for guessing at it.
            func forms(of passphrase: SecretBytes) throws -> [SecretBytes] {
                let salt = SHA256.hash(Array(handle.label.utf8)).bytes
                return [
                    passphrase,
                    try SymmetricKey(derivedFrom: passphrase, salt: salt, info: "coffer tpm passphrase").bytes,
                ]
            }
            #expect(try !forms(of: secret).contains(where: isInOrdinaryMemory))
            _ = try enclave.openKey(handle)
            #expect(try !forms(of: secret).contains(where: isInOrdinaryMemory))
            #expect(failure { try device.spec.open(passphrase: Passphrase(wrong), cost: .low).openKey(handle) } != nil)
            #expect(try !forms(of: wrong).contains(where: isInOrdinaryMemory))
        }
    }

    /// Whether either half of a secret is in a writable mapping other than secret memory, which alone is not forked.
    private func isInOrdinaryMemory(_ secret: SecretBytes) throws -> Bool {
        let memory = try File(path: "/proc/self/mem")
        let (size, half) = (1 << 20, secret.count / 2)
        let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: size + half, alignment: 1)
        defer {
            wipe(buffer)
            buffer.deallocate()
        }
        return try ordinaryMappings().contains { mapping in
            stride(from: mapping.lowerBound, to: mapping.upperBound, by: size).contains { start in
                let count = pread(
                    memory.descriptor, buffer.baseAddress, min(buffer.count, mapping.upperBound - start), start)
                return count > 0
                    && secret.withBytes { secret in
                        [0, half].contains {
                            findBytes(buffer.baseAddress, count, secret.baseAddress?.advanced(by: $0), half) != nil
                        }
                    }
            }
        }
    }

    private func ordinaryMappings() throws -> [Range<Int>] {
        var (mappings, current, isResident): ([Range<Int>], Range<Int>?, Bool) = ([], nil, false)
        for line in try File(path: "/proc/self/smaps").readAll(limit: .json).split(separator: 0x0A) {
            guard
                line.starts(with: "Rss".utf8) || line.starts(with: "VmFlags".utf8) || line.first ?? 0 >= 0x61
                    || line.first?.isASCIIDigit == true
            else { continue }
            let words = String(decoding: line, as: UTF8.self).split(separator: " ")
            if words[0] == "Rss:" {
                isResident = words[1] != "0"
            } else if words[0] == "VmFlags:" {
                if let current, isResident, words.contains("wr"), !words.contains("dc") { mappings.append(current) }
            } else {
                let ends = words[0].split(separator: "-").compactMap { Int($0, radix: 16) }
                current = ends.count == 2 ? ends[0]..<ends[1] : nil
            }
        }
        return mappings
    }

    /// `memmem`, which Swift's Glibc does not show.
    private let findBytes = unsafeBitCast(
        dlsym(nil, "memmem"),
        to: (@Sendable @convention(c) (UnsafeRawPointer?, Int, UnsafeRawPointer?, Int) -> UnsafeRawPointer?).self)
#endif
