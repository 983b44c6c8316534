import CofferCrypto
import CofferEncoding

/// The blobs of an EIP-4844 transaction: their hashes, and the price that the sender will pay for them.
public struct EthereumBlobs: Hashable, Sendable {
    /// The most that one unit of blob gas may cost.
    public let maxFee: EthereumAmount
    /// The versioned hash of each blob's commitment.
    public let hashes: [Digest32]
    let sidecar: BlobSidecar?

    /// Names blobs by their hashes. An empty list, or a hash whose first byte is not the version 1, is `badInput`.
    public init(maxFee: EthereumAmount, hashes: [Digest32]) throws {
        try self.init(maxFee: maxFee, hashes: hashes, sidecar: nil)
    }

    /// Takes the blobs themselves, so that the signed transaction comes in the form that nodes take.
    ///
    /// Give one proof for each blob, or the 128 cell proofs of EIP-7594. They are carried, and left for the node to check.
    public init(maxFee: EthereumAmount, blobs: [[UInt8]], commitments: [[UInt8]], proofs: [[UInt8]]) throws {
        let sidecar = try BlobSidecar(blobs: blobs, commitments: commitments, proofs: proofs)
        try self.init(maxFee: maxFee, hashes: sidecar.hashes, sidecar: sidecar)
    }

    init(maxFee: EthereumAmount, hashes: [Digest32], sidecar: BlobSidecar?) throws {
        func reject(_ problem: String, hint: String) -> CofferError {
            CofferError(.badInput, "the field \"blobVersionedHashes\" \(problem)", hint: hint)
        }
        guard !hashes.isEmpty else { throw reject("is empty", hint: "add a blob's hash, or use type 2") }
        guard hashes.allSatisfy({ $0.bytes[0] == 1 }) else {
            throw reject("holds a hash that does not begin with 0x01", hint: "give versioned hashes, as in EIP-4844")
        }
        guard sidecar == nil || sidecar?.hashes == hashes else {
            throw reject("does not match \"commitments\"", hint: "give the hashes of these blobs, in their order")
        }
        self.maxFee = maxFee
        self.hashes = hashes
        self.sidecar = sidecar
    }

    var gas: UInt64 { UInt64(hashes.count) << 17 }
}

/// The blobs, commitments and proofs that are sent with a blob transaction. The signature covers them only through the
/// hashes of the commitments.
struct BlobSidecar: Hashable, Sendable {
    let blobs: [[UInt8]]
    let commitments: [[UInt8]]
    let proofs: [[UInt8]]
    let hashes: [Digest32]

    private static let cellsPerBlob: Int = 128

    init(blobs: [[UInt8]], commitments: [[UInt8]], proofs: [[UInt8]]) throws {
        func require(_ holds: Bool, _ name: String, _ content: String) throws {
            guard !holds else { return }
            throw CofferError(
                .badInput, "the field \"\(name)\" must hold \(content)",
                hint: "give blobs, commitments and proofs as a KZG library makes them, or leave out all three")
        }
        try require(!blobs.isEmpty && blobs.allSatisfy { $0.count == 131_072 }, "blobs", "blobs of 131072 bytes")
        guard !commitments.isEmpty || !proofs.isEmpty else {
            throw CofferError(
                .badInput, "the field \"blobs\" comes without \"commitments\" and \"proofs\", which Coffer cannot make",
                hint: "add both from a KZG library, or give only \"blobVersionedHashes\" and attach the blobs after "
                    + "signing; viem's actions leave both out, so send them with its `request`")
        }
        try require(
            commitments.count == blobs.count && commitments.allSatisfy { $0.count == 48 }, "commitments",
            "48 bytes for each blob")
        try require(
            [blobs.count, blobs.count * Self.cellsPerBlob].contains(proofs.count)
                && proofs.allSatisfy { $0.count == 48 }, "proofs", "1 or 128 proofs of 48 bytes for each blob")
        self.blobs = blobs
        self.commitments = commitments
        self.proofs = proofs
        hashes = try commitments.map { try Digest32(bytes: [1] + SHA256.hash($0).bytes.dropFirst()) }
    }

    /// Reads the sidecar, which follows the transaction in EIP-4844's network form.
    init(from reader: inout RLPReader) throws {
        let version = reader.isAtList ? nil : try reader.quantity("wrapperVersion")
        try self.init(
            blobs: reader.list("blobs") { try $0.bytes("blobs", count: 131_072) },
            commitments: reader.list("commitments") { try $0.bytes("commitments", count: 48) },
            proofs: reader.list("proofs") { try $0.bytes("proofs", count: 48) })
        guard version == wrapperVersion else { throw RLPReader.reject("wrapperVersion", "does not suit the proofs") }
    }

    func write(to writer: inout RLPWriter) {
        if let wrapperVersion { writer.append(wrapperVersion) }
        for part in [blobs, commitments, proofs] { writer.list(of: part) { $0.append($1) } }
    }

    /// EIP-7594 gives the version 1 to a sidecar with cell proofs. One with a single proof for each blob has no
    /// version.
    private var wrapperVersion: UInt256? { proofs.count == blobs.count ? nil : 1 }
}
