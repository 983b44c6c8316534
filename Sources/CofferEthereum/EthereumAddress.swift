import CofferCrypto
import CofferEncoding

/// The 20 bytes that name an account or a contract.
public struct EthereumAddress: Hashable, Sendable, CustomStringConvertible {
    // The bytes in memory order, held inline so that an address costs no allocation.
    private var head: UInt64
    private var middle: UInt64
    private var tail: UInt32

    static let count: Int = 20
    package static let zero: EthereumAddress = [UInt8](repeating: 0, count: count).withUnsafeBytes(Self.init(loading:))

    /// Takes 20 bytes as they are; any other count is `badInput`.
    public init(bytes: [UInt8]) throws {
        guard let address = EthereumAddress(exactly: bytes[...]) else {
            throw CofferError(.badInput, "an address has 20 bytes, not \(bytes.count)", hint: "give the whole address")
        }
        self = address
    }

    /// Reads 40 hex digits after an optional `0x`. If their case is mixed, it must be the EIP-55 checksum.
    public init(parsing text: String) throws {
        guard let bytes = Hex.decode(text), let address = EthereumAddress(exactly: bytes[...]) else {
            throw CofferError(
                .badInput, "\(text.quoted) is not an Ethereum address", hint: "write 0x and 40 hex digits")
        }
        let digits = text.utf8.suffix(2 * Self.count)
        let isMixed = digits.contains { $0 >= UInt8(ascii: "a") } && digits.contains { $0 & 0x60 == 0x40 }
        guard !isMixed || digits.elementsEqual(address.description.utf8.dropFirst(2)) else {
            throw CofferError(
                .badInput, "the address \(text.quoted) fails its EIP-55 checksum",
                hint: "a digit may be mistyped: copy the address again from its source")
        }
        self = address
    }

    /// The address of the account that `publicKey` controls.
    package init(_ publicKey: PublicKey) {
        let hash = publicKey.uncompressed.dropFirst().withUnsafeBytes { Keccak256.hash($0) }
        self = hash.bytes.suffix(Self.count).withUnsafeBytes(EthereumAddress.init(loading:))
    }

    init?(exactly bytes: ArraySlice<UInt8>) {
        guard bytes.count == Self.count else { return nil }
        self = bytes.withUnsafeBytes(EthereumAddress.init(loading:))
    }

    private init(loading bytes: UnsafeRawBufferPointer) {
        head = bytes.loadUnaligned(as: UInt64.self)
        middle = bytes.loadUnaligned(fromByteOffset: 8, as: UInt64.self)
        tail = bytes.loadUnaligned(fromByteOffset: 16, as: UInt32.self)
    }

    /// Always 20 bytes.
    public var bytes: [UInt8] { withBytes { Array($0) } }

    /// The address with its EIP-55 checksum.
    public var description: String {
        var lowerCase = withBytes { Hex.encode($0, prefix: "0x") }
        return lowerCase.withUTF8 { text in
            let hash = Keccak256.hash(UnsafeRawBufferPointer(UnsafeBufferPointer(rebasing: text[2...]))).bytes
            return String(unsafeUninitializedCapacity: text.count) { output in
                _ = output.initialize(fromContentsOf: text)
                // EIP-55 capitalizes a letter if the top bit of the matching nibble of the hash is set. Among hex
                // digits only letters have the bit 0x40, and clearing their bit 0x20 capitalizes them.
                for index in 0..<Self.count {
                    output[2 + 2 * index] ^= text[2 + 2 * index] >> 1 & hash[index] >> 2 & 0x20
                    output[3 + 2 * index] ^= text[3 + 2 * index] >> 1 & hash[index] << 2 & 0x20
                }
                return text.count
            }
        }
    }

    var isZero: Bool { self == .zero }

    func withBytes<Value>(_ body: (UnsafeRawBufferPointer) -> Value) -> Value {
        withUnsafeBytes(of: (head, middle, tail), body)
    }
}
