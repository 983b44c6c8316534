import CofferCrypto

/// A script. Coffer builds and recognizes scripts, and never runs one.
struct Script: Hashable, Sendable {
    private(set) var bytes: [UInt8]

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
    }

    /// The forms of an output's script, each with the hash or key in it.
    enum Kind {
        case keyHash([UInt8])
        case scriptHash([UInt8])
        case witnessKeyHash([UInt8])
        case witnessScriptHash([UInt8])
        case taproot([UInt8])
        case other
    }

    var kind: Kind {
        switch (bytes.count, bytes.first) {
        case (25, Opcode.dup) where self == .keyHash(Array(bytes[3..<23])): .keyHash(Array(bytes[3..<23]))
        case (23, Opcode.hash160) where self == .scriptHash(Array(bytes[2..<22])): .scriptHash(Array(bytes[2..<22]))
        case (22, 0) where bytes[1] == 20: .witnessKeyHash(Array(bytes[2...]))
        case (34, 0) where bytes[1] == 32: .witnessScriptHash(Array(bytes[2...]))
        case (34, Opcode.one) where bytes[1] == 32: .taproot(Array(bytes[2...]))
        default: .other
        }
    }

    /// The version and program of a well-formed segwit output (BIP-141).
    var witnessProgram: (version: UInt8, program: ArraySlice<UInt8>)? {
        guard (4...42).contains(bytes.count), Int(bytes[1]) == bytes.count - 2 else { return nil }
        if bytes[0] == 0 { return bytes[1] == 20 || bytes[1] == 32 ? (0, bytes[2...]) : nil }
        return (Opcode.one...Opcode.sixteen).contains(bytes[0]) ? (bytes[0] - Opcode.one + 1, bytes[2...]) : nil
    }

    // MARK: Building

    static func keyHash(_ hash: [UInt8]) -> Script {
        Script([Opcode.dup, Opcode.hash160, 20] + hash + [Opcode.equalVerify, Opcode.checkSig])
    }

    static func scriptHash(_ hash: [UInt8]) -> Script { Script([Opcode.hash160, 20] + hash + [Opcode.equal]) }

    static func witness(version: UInt8, program: [UInt8]) -> Script {
        Script([]).pushing(number: Int(version)).pushing(program)
    }

    static func witnessKeyHash(of key: [UInt8]) -> Script { .witness(version: 0, program: hash160(key)) }

    /// The P2SH output that this script redeems.
    var inScriptHash: Script { .scriptHash(hash160(bytes)) }
    /// The P2WSH output whose witness script this is.
    var inWitnessScriptHash: Script { .witness(version: 0, program: SHA256.hash(bytes).bytes) }

    consuming func adding(_ opcode: UInt8) -> Script {
        bytes.append(opcode)
        return self
    }

    consuming func pushing(_ data: [UInt8]) -> Script {
        switch data.count {
        case ..<Int(Opcode.pushData1): bytes.append(UInt8(data.count))
        case ...0xFF: bytes += [Opcode.pushData1, UInt8(data.count)]
        case ...0xFFFF: bytes += [Opcode.pushData2] + .written { $0.append(littleEndian: UInt16(data.count)) }
        default: bytes += [Opcode.pushData4] + .written { $0.append(littleEndian: UInt32(data.count)) }
        }
        bytes += data
        return self
    }

    /// Pushes a number from 0 to 32,767 in its shortest form.
    consuming func pushing(number: Int) -> Script {
        switch number {
        case 0: pushing([])
        case ...16: adding(Opcode.one - 1 + UInt8(number))
        case ..<0x80: pushing([UInt8(number)])
        default: pushing([UInt8(number & 0xFF), UInt8(number >> 8)])
        }
    }

    // MARK: Reading

    struct Instruction {
        let opcode: UInt8
        /// What it pushes, if it is a push of data.
        let data: ArraySlice<UInt8>?
        /// Its place in the script.
        let range: Range<Int>

        /// The number that it pushes, if it is one of at most two bytes.
        var number: Int? {
            if (Opcode.one...Opcode.sixteen).contains(opcode) { return Int(opcode - Opcode.one) + 1 }
            return data.flatMap { $0.count <= 2 ? $0.reversed().reduce(0) { $0 << 8 | Int($1) } : nil }
        }
    }

    /// The script's instructions, up to the first one that is truncated.
    var instructions: some Sequence<Instruction> {
        sequence(state: ByteReader(bytes[...])) { reader in
            reader.rest.isEmpty ? nil : try? Self.instruction(from: &reader)
        }
    }

    /// All the data that the script pushes.
    var pushes: some Sequence<[UInt8]> { instructions.lazy.compactMap { $0.data.map(Array.init) } }

    var withoutCodeSeparators: Script {
        var kept: [UInt8] = []
        var start = 0
        for instruction in instructions where instruction.opcode == Opcode.codeSeparator {
            kept += bytes[start..<instruction.range.lowerBound]
            start = instruction.range.upperBound
        }
        return start == 0 ? self : Script(kept + bytes[start...])
    }

    private static func instruction(from reader: inout ByteReader) throws -> Instruction {
        let start = reader.rest.startIndex
        let opcode: UInt8 = try reader.integer()
        let count: Int? =
            switch opcode {
            case ..<Opcode.pushData1: Int(opcode)
            case Opcode.pushData1: Int(try reader.integer(UInt8.self))
            case Opcode.pushData2: Int(try reader.integer(UInt16.self))
            case Opcode.pushData4: Int(try reader.integer(UInt32.self))
            default: nil
            }
        let data = try count.map { try reader.take($0) }
        return Instruction(opcode: opcode, data: data, range: start..<reader.rest.startIndex)
    }
}

enum Opcode {
    static let pushData1: UInt8 = 0x4C
    static let pushData2: UInt8 = 0x4D
    static let pushData4: UInt8 = 0x4E
    static let one: UInt8 = 0x51
    static let sixteen: UInt8 = 0x60
    static let `return`: UInt8 = 0x6A
    static let dup: UInt8 = 0x76
    static let equal: UInt8 = 0x87
    static let equalVerify: UInt8 = 0x88
    static let numEqual: UInt8 = 0x9C
    static let hash160: UInt8 = 0xA9
    static let codeSeparator: UInt8 = 0xAB
    static let checkSig: UInt8 = 0xAC
    static let checkMultisig: UInt8 = 0xAE
    static let checkSigAdd: UInt8 = 0xBA
}
