import CofferEncoding

/// Writes Ethereum's recursive length prefix encoding into one buffer.
struct RLPWriter {
    private(set) var output: [UInt8] = []

    /// Starts the output with `prefix`, the type byte of a typed transaction or an authorization.
    init(prefix: UInt8? = nil) {
        output.reserveCapacity(240)
        if let prefix { output.append(prefix) }
    }

    mutating func append(_ bytes: UnsafeRawBufferPointer) {
        if bytes.count == 1, bytes[0] < 0x80 { return output.append(bytes[0]) }
        insertHeader(base: 0x80, count: bytes.count, at: output.count)
        output += bytes
    }

    mutating func append(_ bytes: [UInt8]) {
        bytes.withUnsafeBytes { append($0) }
    }

    mutating func append(_ value: UInt64) {
        withUnsafeBytes(of: value.bigEndian) {
            append(UnsafeRawBufferPointer(rebasing: $0[(value.leadingZeroBitCount / 8)...]))
        }
    }

    mutating func append(_ value: UInt256) {
        if let small = value.uint64 { append(small) } else { append(value.minimalBytes) }
    }

    /// A nil address, which asks for a new contract, is encoded as the empty string.
    mutating func append(_ address: EthereumAddress?) {
        if let address { address.withBytes { append($0) } } else { append([UInt8]()) }
    }

    /// The three fields yParity, r and s.
    mutating func append(_ signature: EthereumSignature) {
        append(UInt64(signature.yParity))
        append(signature.r)
        append(signature.s)
    }

    /// Appends a list whose elements are whatever `fields` appends.
    mutating func list(_ fields: (inout RLPWriter) -> Void) {
        let start = output.count
        fields(&self)
        insertHeader(base: 0xC0, count: output.count - start, at: start)
    }

    mutating func list<Element>(of elements: [Element], _ write: (inout RLPWriter, Element) -> Void) {
        list { writer in
            for element in elements { write(&writer, element) }
        }
    }

    private mutating func insertHeader(base: UInt8, count: Int, at index: Int) {
        guard count > 55 else {
            return index == output.count
                ? output.append(base + UInt8(count)) : output.insert(base + UInt8(count), at: index)
        }
        withUnsafeBytes(of: count.bigEndian) { bytes in
            let length = bytes[(count.leadingZeroBitCount / 8)...]
            output.insert(contentsOf: length, at: index)
            output.insert(base + 55 + UInt8(length.count), at: index)
        }
    }
}
