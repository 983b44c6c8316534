internal import CSodium

/// Base64 with the standard alphabet (RFC 4648, section 4). libsodium converts in constant time, so it suits keys too.
package enum Base64 {
    package static func encodedCount(_ count: Int) -> Int { (count + 2) / 3 * 4 }

    package static func encode(_ bytes: [UInt8]) -> String {
        String(unsafeUninitializedCapacity: encodedCount(bytes.count) + 1) { text in
            bytes.withUnsafeBytes { encode($0, into: UnsafeMutableRawBufferPointer(text)) }
            return encodedCount(bytes.count)
        }
    }

    /// Writes `encodedCount(bytes.count)` characters. `text` must have one byte more, which keeps its value.
    package static func encode(_ bytes: UnsafeRawBufferPointer, into text: UnsafeMutableRawBufferPointer) {
        let count = encodedCount(bytes.count)
        precondition(text.count > count)
        guard let input = bytes.bytePointer, let output = text.baseAddress else { return }
        // libsodium ends the text with a zero byte.
        let following = text[count]
        sodium_bin2base64(
            output.assumingMemoryBound(to: CChar.self), count + 1, input, bytes.count, sodium_base64_VARIANT_ORIGINAL)
        text[count] = following
    }

    package static func decode(_ text: String) -> [UInt8]? {
        var text = text
        return text.withUTF8 { decode(UnsafeRawBufferPointer($0)) }
    }

    /// Decodes the alphabet for URLs (section 5), which has `-` and `_` in place of `+` and `/`.
    package static func decodeURLSafe(_ text: String) -> [UInt8]? {
        decode(String(text.map { $0 == "-" ? "+" : $0 == "_" ? "/" : $0 }))
    }

    package static func decode(_ text: UnsafeRawBufferPointer) -> [UInt8]? {
        var bytes = [UInt8](repeating: 0, count: text.count * 3 / 4)
        guard let count = bytes.withUnsafeMutableBytes({ decode(text, into: $0) }) else { return nil }
        bytes.removeLast(bytes.count - count)
        return bytes
    }

    /// Decodes into `output` and returns the count, or nil if the text is not Base64 or does not fit.
    ///
    /// White space is ignored, and padding may be left out. Unused bits at the end must be zero, so that a changed
    /// character never decodes to the same bytes.
    package static func decode(_ text: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) -> Int? {
        guard let input = text.baseAddress?.assumingMemoryBound(to: CChar.self) else { return 0 }
        // libsodium 1.0.18 would skip a zero byte, and take a byte above 127 for a digit.
        guard text.allSatisfy({ $0 &- 1 < 0x7F }), let start = output.bytePointer else { return nil }
        let isPadded = text.last { !$0.isASCIISpace } == UInt8(ascii: "=")
        let variant = isPadded ? sodium_base64_VARIANT_ORIGINAL : sodium_base64_VARIANT_ORIGINAL_NO_PADDING
        var count = 0
        return sodium_base642bin(start, output.count, input, text.count, " \t\r\n", &count, nil, variant) == 0
            ? count : nil
    }
}

extension Array where Element == UInt8 {
    package var base64: String { Base64.encode(self) }
    /// In the alphabet for URLs, and without padding.
    package var base64URL: String { String(base64.prefix { $0 != "=" }.map { $0 == "+" ? "-" : $0 == "/" ? "_" : $0 }) }
}
