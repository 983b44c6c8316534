/// Bitcoin's Base58, without the checksum.
package enum Base58 {
    /// The most bytes that a string decodes to. Decoding takes quadratic time, and no address or key is longer.
    package static let capacity: Int = 512

    private static let alphabet: [UInt8] = Array("123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz".utf8)

    package static func encode(_ bytes: [UInt8]) -> String {
        var digits: [UInt8] = []
        for byte in bytes {
            var carry = Int(byte)
            for index in digits.indices {
                carry += Int(digits[index]) << 8
                digits[index] = UInt8(carry % 58)
                carry /= 58
            }
            while carry > 0 {
                digits.append(UInt8(carry % 58))
                carry /= 58
            }
        }
        digits += bytes.prefix { $0 == 0 }
        return String(decoding: digits.reversed().map { alphabet[Int($0)] }, as: UTF8.self)
    }

    package static func decode(_ text: String) -> [UInt8]? {
        var text = text
        var bytes = [UInt8](repeating: 0, count: min(text.utf8.count, capacity))
        let count = text.withUTF8 { text in
            bytes.withUnsafeMutableBytes { decode(UnsafeRawBufferPointer(text), into: $0) }
        }
        return count.map { Array(bytes[..<$0]) }
    }

    /// Decodes into the start of `output` and returns the count, or nil if the text is not Base58 or does not fit.
    package static func decode(_ text: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) -> Int? {
        var count = 0
        var zeros = 0
        for character in text {
            guard var carry = alphabet.firstIndex(of: character) else { return nil }
            if count == 0, carry == 0 { zeros += 1 }
            var index = 0
            while index < count || carry > 0 {
                guard index < output.count else { return nil }
                if index < count { carry += Int(output[index]) * 58 }
                output[index] = UInt8(truncatingIfNeeded: carry)
                carry >>= 8
                index += 1
            }
            count = index
            guard count + zeros <= output.count else { return nil }
        }
        var number = UnsafeMutableRawBufferPointer(rebasing: output[..<(count + zeros)])
        for index in count..<number.count { number[index] = 0 }
        number.reverse()
        return number.count
    }

    package static func isDigit(_ character: UInt8) -> Bool { alphabet.contains(character) }
}
