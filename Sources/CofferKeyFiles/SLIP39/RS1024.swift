/// SLIP-39's checksum: a Reed-Solomon code over words of ten bits, which detects any three wrong words.
enum RS1024 {
    static let wordCount: Int = 3

    private static let generator: [UInt32] = [
        0x00E0_E040, 0x01C1_C080, 0x0383_8100, 0x0707_0200, 0x0E0E_0009, 0x1C0C_2412, 0x3808_6C24, 0x3090_FC48,
        0x21B1_F890, 0x03F3_F120,
    ]

    /// Zero for words that end in their checksum. For words that end in three zeros, it is that checksum.
    static func residue(of words: UnsafeBufferPointer<UInt16>, isExtendable: Bool) -> UInt32 {
        let start = (isExtendable ? "shamir_extendable" : "shamir").utf8.reduce(1) { step($0, UInt32($1)) }
        return words.reduce(start) { step($0, UInt32($1)) } ^ 1
    }

    /// The position of the one word whose change would explain a residue, if there is such a word.
    static func faultyWord(residue: UInt32, among count: Int) -> Int? {
        for difference: UInt32 in 1..<1024 {
            var effect = difference
            for position in (0..<count).reversed() {
                if effect == residue { return position }
                effect = step(effect, 0)
            }
        }
        return nil
    }

    /// It has no branch that depends on the words.
    private static func step(_ state: UInt32, _ word: UInt32) -> UInt32 {
        var next = (state & 0xFFFFF) << 10 ^ word
        for bit in 0..<10 { next ^= generator[bit] & (0 &- (state >> (20 + bit) & 1)) }
        return next
    }
}
