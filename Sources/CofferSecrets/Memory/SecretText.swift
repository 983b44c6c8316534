import CofferEncoding
import CofferSystem

// These functions read and normalize a secret without letting it pass through ordinary memory.
extension SecretBytes {
    /// Reads a file of at most 1 MiB straight into secret memory, byte for byte.
    public static func contents(ofFile path: String) throws -> SecretBytes {
        try contents(of: File(path: path))
    }

    /// Reads a passphrase or password. A byte order mark and one final line end are no part of it.
    public static func passphrase(inFile path: String) throws -> SecretBytes {
        try contents(ofFile: path).asPassphrase()
    }

    package static func contents(of file: File, limit: SizeLimit = .keyFile) throws -> SecretBytes {
        try limit.check(file.size ?? 0)
        var contents = try SecretBytes(capacity: 0) { _ in 0 }
        var capacity = (file.size ?? 1023) + 1
        while true {
            let before = contents
            contents = try SecretBytes(capacity: capacity) { buffer in
                before.withBytes { buffer.copyMemory(from: $0) }
                var count = before.count
                while count < capacity, case let added = try file.read(into: .init(rebasing: buffer[count...])),
                    added > 0
                {
                    count += added
                }
                return count
            }
            try limit.check(contents.count)
            if contents.count < capacity { return contents }
            capacity = min(4 * capacity, limit.bytes + 1)
        }
    }

    /// The text as UTF-8 without a byte order mark, converted from UTF-16 if it has that mark.
    package func asUTF8() throws -> SecretBytes {
        try withBytes { saved in
            let (encoding, markCount) = SavedText.encoding(of: saved)
            guard markCount > 0 else { return self }
            return try SecretBytes(capacity: SavedText.capacity(for: count)) {
                try SavedText.transcode(.init(rebasing: saved[markCount...]), from: encoding, into: $0)
            }
        }
    }

    /// The passphrase in a file with these contents: its text as UTF-8, without one final line end.
    package func asPassphrase() throws -> SecretBytes {
        let text: SecretBytes
        do {
            text = try asUTF8()
        } catch let error as CofferError where error.code == .badInput {
            text = self  // These are random bytes that happen to begin with UTF-16's mark.
        }
        let lineEnd = text.withBytes { $0.last != 0x0A ? 0 : $0.dropLast().last == 0x0D ? 2 : 1 }
        return try text.copy(0..<text.count - lineEnd)
    }
}
