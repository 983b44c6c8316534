internal import CUTF8Proc
import CofferEncoding

extension SecretBytes {
    package enum NormalForm: Sendable {
        case nfc, nfkc, nfkd
    }

    /// The text in a Unicode normal form, and in lower case if asked; nil if it is not UTF-8.
    package func normalized(_ form: NormalForm, foldingCase: Bool = false) throws -> SecretBytes? {
        var bits = UTF8PROC_STABLE.rawValue | (form == .nfkd ? UTF8PROC_DECOMPOSE : UTF8PROC_COMPOSE).rawValue
        if form != .nfc { bits |= UTF8PROC_COMPAT.rawValue }
        if foldingCase { bits |= UTF8PROC_CASEFOLD.rawValue }
        let options = utf8proc_option_t(rawValue: bits)
        return try withBytes { text in
            let needed = utf8proc_decompose(text.bytePointer, text.count, nil, 0, options)
            guard needed >= 0 else { return nil }
            // The input is limited because libutf8proc takes quadratic time on a long run of combining accents.
            guard text.count(where: { $0 >= 0x80 }) <= 8192 else {
                throw CofferError.tooLarge(
                    "the passphrase has more than 8 KiB that are not ASCII", hint: "check that this is the right file")
            }
            // Encoding happens in place, and adds a terminating zero.
            return try SecretBytes(capacity: 4 * needed + 4) { buffer in
                let scalars = buffer.baseAddress?.assumingMemoryBound(to: Int32.self)
                guard utf8proc_decompose(text.bytePointer, text.count, scalars, needed, options) == needed,
                    case let count = utf8proc_reencode(scalars, needed, options), count >= 0
                else { throw CofferError(.badInput, "the text cannot be normalized", hint: "save it as UTF-8") }
                return count
            }
        }
    }
}
