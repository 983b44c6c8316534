/// Ethereum's hash: Keccak with its original padding, which differs from SHA-3's. OpenSSL 3.0 does not have it.
package enum Keccak256 {
    private static let rate: Int = 136

    package static func hash(_ bytes: [UInt8]) -> Digest32 {
        bytes.withUnsafeBytes { hash($0) }
    }

    package static func hash(_ bytes: UnsafeRawBufferPointer) -> Digest32 {
        Digest32 { hash(bytes, into: UnsafeMutableRawBufferPointer(start: $0, count: 32)) }
    }

    /// Writes 32 bytes. The state stays on the stack, where a wipe reaches it if the input was secret.
    package static func hash(_ bytes: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) {
        withUnsafeTemporaryAllocation(of: UInt64.self, capacity: 50) { lanes in
            lanes.initialize(repeating: 0)
            finish(lanes, with: bytes, into: output)
        }
    }

    /// An incremental hash, for input that is too long to hold at once. Its state is on the heap, so it is not for
    /// secrets.
    package struct Stream {
        /// Empty until there is a block to absorb.
        private var lanes: [UInt64] = []

        package init() {}

        /// Takes as many whole blocks as `bytes` begins with, and returns their length.
        package mutating func absorb(_ bytes: UnsafeRawBufferPointer) -> Int {
            guard bytes.count >= rate else { return 0 }
            if lanes.isEmpty { lanes = Array(repeating: 0, count: 50) }
            return lanes.withUnsafeMutableBufferPointer { absorbBlocks(of: bytes, into: $0) }
        }

        /// The hash of all that was taken, followed by `rest`.
        package func digest(endingWith rest: UnsafeRawBufferPointer) -> Digest32 {
            guard !lanes.isEmpty else { return hash(rest) }
            var lanes = lanes
            return lanes.withUnsafeMutableBufferPointer { lanes in
                let state = lanes
                return Digest32 { finish(state, with: rest, into: UnsafeMutableRawBufferPointer(start: $0, count: 32)) }
            }
        }
    }

    private static func absorbBlocks(of bytes: UnsafeRawBufferPointer, into lanes: UnsafeMutableBufferPointer<UInt64>)
        -> Int
    {
        var offset = 0
        while bytes.count - offset >= rate {
            absorbLanes(rate / 8, of: bytes, from: offset, into: lanes)
            permute(lanes)
            offset += rate
        }
        return offset
    }

    private static func absorbLanes(
        _ count: Int, of bytes: UnsafeRawBufferPointer, from offset: Int, into lanes: UnsafeMutableBufferPointer<UInt64>
    ) {
        for lane in 0..<count {
            lanes[lane] ^= bytes.loadUnaligned(fromByteOffset: offset + 8 * lane, as: UInt64.self).littleEndian
        }
    }

    private static func finish(
        _ lanes: UnsafeMutableBufferPointer<UInt64>, with bytes: UnsafeRawBufferPointer,
        into output: UnsafeMutableRawBufferPointer
    ) {
        let offset = absorbBlocks(of: bytes, into: lanes)
        func absorb(_ byte: UInt8, at index: Int) { lanes[index / 8] ^= UInt64(byte) &<< UInt64(index % 8 * 8) }
        let rest = bytes.count - offset
        absorbLanes(rest / 8, of: bytes, from: offset, into: lanes)
        for index in rest / 8 * 8..<rest { absorb(bytes[offset + index], at: index) }
        absorb(0x01, at: rest)
        absorb(0x80, at: rate - 1)
        permute(lanes)
        for index in 0..<32 {
            output[index] = UInt8(truncatingIfNeeded: lanes[index / 8] &>> UInt64(index % 8 * 8))
        }
    }

    /// Keccak-f[1600] on the first 25 lanes. Rounds go in pairs, into the other 25 and back.
    private static func permute(_ lanes: UnsafeMutableBufferPointer<UInt64>) {
        guard let state = lanes.baseAddress else { return }
        for pair in 0..<12 {
            round(from: state, into: state + 25, constant: roundConstants[2 * pair])
            round(from: state + 25, into: state, constant: roundConstants[2 * pair + 1])
        }
    }

    /// One round, with lane (x, y) at index x + 5y: θ gives `d`, ρ is the rotations, and π the order of the lanes.
    private static func round(from a: UnsafePointer<UInt64>, into next: UnsafeMutablePointer<UInt64>, constant: UInt64)
    {
        func parity(_ x: Int) -> UInt64 { a[x] ^ a[x &+ 5] ^ a[x &+ 10] ^ a[x &+ 15] ^ a[x &+ 20] }
        let (c0, c1, c2, c3, c4) = (parity(0), parity(1), parity(2), parity(3), parity(4))
        let d0 = c4 ^ rotate(c1, 1)
        let d1 = c0 ^ rotate(c2, 1)
        let d2 = c1 ^ rotate(c3, 1)
        let d3 = c2 ^ rotate(c4, 1)
        let d4 = c3 ^ rotate(c0, 1)
        chi(
            into: next + 0, rotate(a[0] ^ d0, 0), rotate(a[6] ^ d1, 44), rotate(a[12] ^ d2, 43), rotate(a[18] ^ d3, 21),
            rotate(a[24] ^ d4, 14))
        chi(
            into: next + 5, rotate(a[3] ^ d3, 28), rotate(a[9] ^ d4, 20), rotate(a[10] ^ d0, 3), rotate(a[16] ^ d1, 45),
            rotate(a[22] ^ d2, 61))
        chi(
            into: next + 10, rotate(a[1] ^ d1, 1), rotate(a[7] ^ d2, 6), rotate(a[13] ^ d3, 25), rotate(a[19] ^ d4, 8),
            rotate(a[20] ^ d0, 18))
        chi(
            into: next + 15, rotate(a[4] ^ d4, 27), rotate(a[5] ^ d0, 36), rotate(a[11] ^ d1, 10),
            rotate(a[17] ^ d2, 15), rotate(a[23] ^ d3, 56))
        chi(
            into: next + 20, rotate(a[2] ^ d2, 62), rotate(a[8] ^ d3, 55), rotate(a[14] ^ d4, 39),
            rotate(a[15] ^ d0, 41), rotate(a[21] ^ d1, 2))
        next[0] ^= constant
    }

    @inline(__always)
    private static func chi(
        into row: UnsafeMutablePointer<UInt64>, _ b0: UInt64, _ b1: UInt64, _ b2: UInt64, _ b3: UInt64, _ b4: UInt64
    ) {
        row[0] = b0 ^ (~b1 & b2)
        row[1] = b1 ^ (~b2 & b3)
        row[2] = b2 ^ (~b3 & b4)
        row[3] = b3 ^ (~b4 & b0)
        row[4] = b4 ^ (~b0 & b1)
    }

    @inline(__always)
    private static func rotate(_ lane: UInt64, _ bits: UInt64) -> UInt64 { lane &<< bits | lane &>> (64 &- bits) }

    private static let roundConstants: [UInt64] = [
        0x0000_0000_0000_0001, 0x0000_0000_0000_8082, 0x8000_0000_0000_808A, 0x8000_0000_8000_8000,
        0x0000_0000_0000_808B, 0x0000_0000_8000_0001, 0x8000_0000_8000_8081, 0x8000_0000_0000_8009,
        0x0000_0000_0000_008A, 0x0000_0000_0000_0088, 0x0000_0000_8000_8009, 0x0000_0000_8000_000A,
        0x0000_0000_8000_808B, 0x8000_0000_0000_008B, 0x8000_0000_0000_8089, 0x8000_0000_0000_8003,
        0x8000_0000_0000_8002, 0x8000_0000_0000_0080, 0x0000_0000_0000_800A, 0x8000_0000_8000_000A,
        0x8000_0000_8000_8081, 0x8000_0000_0000_8080, 0x0000_0000_8000_0001, 0x8000_0000_8000_8008,
    ]
}
