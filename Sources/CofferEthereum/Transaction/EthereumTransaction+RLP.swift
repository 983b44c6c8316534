import CofferCrypto
import CofferEncoding

extension EthereumTransaction {
    /// Reads an unsigned transaction in canonical RLP. It may end in a v, r and s of zero, as geth writes them.
    package init(unsignedBytes bytes: [UInt8]) throws {
        let (transaction, signature) = try Self.decode(bytes)
        guard signature == nil else {
            throw CofferError(.badInput, "the transaction is signed already", hint: "give it without its signature")
        }
        self = transaction
    }

    /// The bytes that a signature covers.
    package var unsignedBytes: [UInt8] {
        encoded { writer in
            guard kind.type == 0, chainID != .zero else { return }
            writer.append(chainID)
            writer.append(UInt256.zero)
            writer.append(UInt256.zero)
        }
    }

    /// The signed bytes. A blob transaction's hash is of these without the sidecar.
    func signedBytes(_ signature: EthereumSignature, sidecar: BlobSidecar? = nil) -> [UInt8] {
        encoded(sidecar: sidecar) { writer in
            writer.append(v(of: signature))
            writer.append(signature.r)
            writer.append(signature.s)
        }
    }

    /// The encoding with zero for v, r and s, which is how geth holds a transaction before it is signed.
    var blankSignedBytes: [UInt8] {
        encoded { $0.append(Self.blankSignature) }
    }

    private static let blankSignature: EthereumSignature = EthereumSignature(r: .zero, s: .zero, hasOddY: false)

    /// The signature's `v` as a big-endian integer. It is bytes because EIP-155 can make it wider than 256 bits.
    func v(of signature: EthereumSignature) -> [UInt8] {
        guard kind.type == 0 else { return signature.hasOddY ? [1] : [] }
        guard chainID != .zero else { return [27 + signature.yParity] }
        var digits = [0] + chainID.minimalBytes
        var carry = 35 + Int(signature.yParity)
        for index in digits.indices.reversed() {
            carry += 2 * Int(digits[index])
            digits[index] = UInt8(truncatingIfNeeded: carry)
            carry >>= 8
        }
        return Array(digits.drop { $0 == 0 })
    }

    private func encoded(sidecar: BlobSidecar? = nil, ending: (inout RLPWriter) -> Void) -> [UInt8] {
        func body(_ writer: inout RLPWriter) {
            writeFields(to: &writer)
            ending(&writer)
        }
        var writer = RLPWriter(prefix: kind.type == 0 ? nil : kind.type)
        writer.list { writer in
            guard let sidecar else { return body(&writer) }
            writer.list(body)
            sidecar.write(to: &writer)
        }
        return writer.output
    }

    private func writeFields(to writer: inout RLPWriter) {
        if kind.type != 0 { writer.append(chainID) }
        writer.append(nonce)
        if let maxTip = kind.maxTip { writer.append(maxTip.wei) }
        writer.append(kind.gasPrice.wei)
        writer.append(gas)
        writer.append(to)
        writer.append(value.wei)
        writer.append(data)
        if let accesses = kind.accesses { writer.list(of: accesses) { $1.write(to: &$0) } }
        if let blobs = kind.blobs {
            writer.append(blobs.maxFee.wei)
            writer.list(of: blobs.hashes) { $0.append($1.bytes) }
        }
        if let authorizations = kind.authorizations { writer.list(of: authorizations) { $1.write(to: &$0) } }
    }
}

extension EthereumTransaction {
    /// Reads a transaction, signed or not.
    static func decode(_ bytes: [UInt8]) throws -> (transaction: EthereumTransaction, signature: EthereumSignature?) {
        guard let first = bytes.first, first >= 0xC0 || (1...4).contains(first) else {
            throw CofferError(
                .badInput, "the bytes are not a transaction of a type that Coffer knows",
                hint: "a transaction begins with its type, from 0x01 to 0x04, or is an RLP list")
        }
        let type = first >= 0xC0 ? 0 : first
        var whole = RLPReader(bytes.dropFirst(type == 0 ? 0 : 1))
        var fields = try whole.list("transaction")
        try whole.finish("the transaction")
        var sidecar: BlobSidecar?
        if type == 3, fields.isAtList {
            var wrapper = fields
            fields = try wrapper.list("transaction")
            sidecar = try BlobSidecar(from: &wrapper)
            try wrapper.finish("the blobs")
        }

        var chainID = type == 0 ? .zero : try fields.quantity("chainId")
        let nonce = try fields.quantity64("nonce")
        let tip = type >= 2 ? try fields.amount("maxPriorityFeePerGas") : .zero
        let price = try fields.amount(type >= 2 ? "maxFeePerGas" : "gasPrice")
        let gas = try fields.quantity64("gas")
        let to = try fields.optionalAddress("to")
        let value = try fields.amount("value")
        let data = Array(try fields.bytes("data"))
        let kind = try Kind(type: type, price: price, tip: tip, sidecar: sidecar, from: &fields)
        var signature: EthereumSignature?
        if !fields.isAtEnd {
            (chainID, signature) = type == 0 ? try legacyEnding(&fields) : (chainID, try fields.signature())
        }
        try fields.finish("the transaction")
        let transaction = try EthereumTransaction(
            chainID: chainID, nonce: nonce, to: to, value: value, data: data, gas: gas, kind: kind)
        return (transaction, signature == blankSignature ? nil : signature)
    }

    /// Reads the v, r and s of a legacy transaction, and returns its chain id and signature. An unsigned EIP-155
    /// transaction has the chain id as v, and zero as r and s. geth leaves v zero too, which gives no chain id.
    private static func legacyEnding(_ fields: inout RLPReader) throws -> (UInt256, EthereumSignature?) {
        let (v, r, s) = (try fields.digits("v"), try fields.quantity("r"), try fields.quantity("s"))
        if r == .zero, s == .zero {
            guard let chainID = UInt256(bigEndian: v) else {
                throw RLPReader.reject("chainId", "is out of range")
            }
            return (chainID, nil)
        }
        let signature = EthereumSignature(r: r, s: s, hasOddY: v.last?.isMultiple(of: 2) == true)
        if v == [27] || v == [28] { return (.zero, signature) }
        guard let chainID = chainID(inV: v) else { throw RLPReader.reject("v", "is not 27 or 28, and names no chain") }
        return (chainID, signature)
    }

    /// Recovers the chain id from EIP-155's v = 2 × chain id + 35 + parity.
    private static func chainID(inV v: ArraySlice<UInt8>) -> UInt256? {
        guard let last = v.last, let upper = UInt256(bigEndian: v.dropLast()) else { return nil }
        // v can have 258 bits, so its last byte is handled separately to keep each step within 256.
        let (leading, rest) = last >= 35 ? (upper, UInt64(last)) : (upper.subtracting(1), UInt64(last) + 256)
        let chainID = leading?.multiplied(by: 128)?.adding(UInt256((rest - 35) / 2))
        return chainID == .zero ? nil : chainID
    }
}

extension EthereumTransaction.Kind {
    /// Reads the fields that follow the data.
    fileprivate init(
        type: UInt8, price: EthereumAmount, tip: EthereumAmount, sidecar: BlobSidecar?, from fields: inout RLPReader
    ) throws {
        let accessList = type == 0 ? [] : try fields.list("accessList", of: EthereumTransaction.Access.init(from:))
        switch type {
        case 0: self = .legacy(gasPrice: price)
        case 1: self = .accessList(gasPrice: price, accessList: accessList)
        case 2: self = .dynamicFee(maxFee: price, maxTip: tip, accessList: accessList)
        case 3:
            let blobs = try EthereumBlobs(
                maxFee: fields.amount("maxFeePerBlobGas"),
                hashes: fields.list("blobVersionedHashes") { try $0.word("blobVersionedHashes") }, sidecar: sidecar)
            self = .blob(maxFee: price, maxTip: tip, accessList: accessList, blobs: blobs)
        default:
            let authorizations = try fields.list("authorizationList", of: EthereumSignedAuthorization.init(from:))
            self = .setCode(maxFee: price, maxTip: tip, accessList: accessList, authorizations: authorizations)
        }
    }
}

extension EthereumTransaction.Access {
    fileprivate init(from reader: inout RLPReader) throws {
        var fields = try reader.list("accessList")
        self.init(
            address: try fields.address("accessList.address"),
            storageKeys: try fields.list("accessList.storageKeys") { try $0.word("accessList.storageKeys") })
        try fields.finish("an access list's entry")
    }

    fileprivate func write(to writer: inout RLPWriter) {
        writer.list { fields in
            fields.append(address)
            fields.list(of: storageKeys) { $0.append($1.bytes) }
        }
    }
}
