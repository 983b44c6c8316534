import CofferEncoding

/// BIP-380's checksum.
enum DescriptorChecksum {
    static let length: Int = 8

    private static let characters: [UInt8] = Array(
        ("0123456789()[],'/*abcdefgh@:$%{}" + "IJKLMNOPQRSTUVWXYZ&+-.;<=>?!^_|~" + "ijklmnopqrstuvwxyzABCDEFGH`#\"\\ ")
            .utf8
    )
    private static let code: BCHCode = BCHCode(
        length: length, generator: [0xF5_DEE5_1989, 0xA9_FDCA_3312, 0x1B_AB10_E32D, 0x37_06B1_677A, 0x64_4D62_6FFD])

    /// Returns the checksum, or nil if the text has a character that descriptors do not allow.
    static func of(_ body: String) -> String? {
        let positions = body.utf8.compactMap { characters.firstIndex(of: $0).map(UInt8.init) }
        guard positions.count == body.utf8.count else { return nil }
        var groups: [UInt8] = []
        for start in stride(from: 0, to: positions.count, by: 3) {
            let three = positions[start...].prefix(3)
            groups += three.map { $0 & 31 }
            groups.append(three.reduce(0) { $0 * 3 + $1 >> 5 })
        }
        return Bech32.spell(code.checksum(of: groups, constant: 1))
    }

    /// The descriptor without its checksum, which must be right if it is there.
    static func body(of text: String) throws -> String {
        let parts = text.split(separator: "#", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
        guard let checksum = of(parts[0]) else {
            throw CofferError.descriptor("has a character that is not plain ASCII", hint: "write h for a hardened step")
        }
        guard parts.count == 1 || parts[1] == checksum else {
            throw CofferError.descriptor("does not match its checksum", hint: "copy it again from its wallet")
        }
        return parts[0]
    }
}

extension CofferError {
    /// `problem` must not repeat the descriptor's text, which may hold a secret.
    static func descriptor(_ problem: String, hint: Phrase = "check it against BIP-380 to BIP-387") -> CofferError {
        CofferError(.badInput, "the descriptor \(problem)", advice: hint)
    }
}
