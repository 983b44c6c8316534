import CofferCrypto
import CofferEncoding

/// A transaction with a valid signature.
public struct EthereumSignedTransaction: Hashable, Sendable, CustomStringConvertible {
    /// The transaction that was signed, with `from` set to the sender.
    public let transaction: EthereumTransaction
    /// The sender's signature.
    public let signature: EthereumSignature
    /// The account that signed.
    public let sender: EthereumAddress

    /// Reads canonical RLP, and recovers the sender. A signature that nodes would refuse is `badInput`.
    package init(bytes: [UInt8]) throws {
        let (transaction, signature) = try EthereumTransaction.decode(bytes)
        guard let signature else {
            throw CofferError(.badInput, "the transaction is not signed", hint: "sign it first")
        }
        try self.init(transaction, signature: signature)
    }

    init(_ transaction: EthereumTransaction, signature: EthereumSignature) throws {
        guard let sender = signature.canonicalSigner(of: transaction.digest) else {
            throw CofferError(
                .badInput, "the transaction's signature is invalid: its r or s is out of range",
                hint: "check that the whole transaction was copied")
        }
        self.init(transaction, signature: signature, sender: sender)
    }

    init(_ unsigned: EthereumTransaction, signature: EthereumSignature, sender: EthereumAddress) {
        var transaction = unsigned
        transaction.from = sender
        self.transaction = transaction
        self.signature = signature
        self.sender = sender
    }

    /// The bytes for `eth_sendRawTransaction`, with the blobs if the transaction came with them.
    public var bytes: [UInt8] { transaction.signedBytes(signature, sidecar: transaction.kind.blobs?.sidecar) }

    /// The hash by which nodes know the transaction.
    public var hash: Digest32 { Keccak256.hash(transaction.signedBytes(signature)) }

    /// The bytes in hex, after `0x`.
    public var description: String { bytes.prefixedHex }

    /// What `eth sign --json` prints.
    package var json: JSON { ["raw": .prefixedHex(bytes), "hash": .prefixedHex(hash.bytes), "from": .address(sender)] }

    /// The `tx` object of geth's `eth_signTransaction`, from which geth's own client rebuilds the transaction.
    package var gethJSON: JSON {
        let kind = transaction.kind
        let price = JSON.quantity(kind.gasPrice.wei)
        let sidecar = kind.blobs?.sidecar
        let v = transaction.v(of: signature).hex.drop { $0 == "0" }
        func list(_ parts: [[UInt8]]?) -> JSON? { parts.map { .array($0.map(JSON.prefixedHex)) } }
        return .members([
            "type": .quantity(UInt64(kind.type)),
            "chainId": kind.type == 0 && transaction.chainID == .zero ? nil : .quantity(transaction.chainID),
            "nonce": .quantity(transaction.nonce),
            "to": transaction.to.map(JSON.address) ?? .null,
            "gas": .quantity(transaction.gas),
            "gasPrice": kind.maxTip == nil ? price : .null,
            "maxPriorityFeePerGas": kind.maxTip.map { .quantity($0.wei) } ?? .null,
            "maxFeePerGas": kind.maxTip == nil ? .null : price,
            "maxFeePerBlobGas": kind.blobs.map { .quantity($0.maxFee.wei) },
            "value": .quantity(transaction.value.wei),
            "input": .prefixedHex(transaction.data),
            "accessList": kind.accesses.map { .array($0.map(\.json)) },
            "blobVersionedHashes": list(kind.blobs?.hashes.map(\.bytes)),
            "authorizationList": kind.authorizations.map { .array($0.map(\.json)) },
            "v": .string("0x" + (v.isEmpty ? "0" : v)),
            "r": .quantity(signature.r),
            "s": .quantity(signature.s),
            "yParity": kind.type == 0 ? nil : .quantity(UInt64(signature.yParity)),
            "blobs": list(sidecar?.blobs),
            "commitments": list(sidecar?.commitments),
            "proofs": list(sidecar?.proofs),
            "hash": .prefixedHex(hash.bytes),
        ])
    }
}

extension EthereumTransaction.Access {
    var json: JSON {
        ["address": .address(address), "storageKeys": .array(storageKeys.map { .prefixedHex($0.bytes) })]
    }
}
