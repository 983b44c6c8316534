import CofferEncoding
import CofferSecrets
import CofferSystem

/// Groups of lines that are too many for memory. All but the newest group lie in a temporary file that has no name.
///
/// They are encrypted under a key that dies with the process. So a signature that was never released cannot be read
/// from the disk, and nothing can be changed between its check and its use.
package final class Spool {
    private var storage: (file: File, key: SymmetricKey)?
    /// The length of each group in the file.
    private var lengths: [Int] = []
    private var newest: [[UInt8]] = []

    /// No line may be empty or hold a line feed.
    func append(_ lines: [[UInt8]]) throws {
        defer { newest = lines }
        guard !newest.isEmpty else { return }
        let (file, key) = try storage ?? (File.temporary(), SymmetricKey())
        storage = (file, key)
        var text: [UInt8] = []
        for line in newest {
            text += line
            text.append(0x0A)
        }
        let sealed = try text.withUnsafeBytes { try key.seal($0, header: Self.header(lengths.count)) }
        try file.write(sealed)
        lengths.append(sealed.count)
    }

    /// Hands over the groups in order.
    package func forEachGroup(_ body: ([[UInt8]]) throws -> Void) throws {
        if let (file, key) = storage {
            var offset = 0
            for (number, length) in lengths.enumerated() {
                let (sealed, header) = (try file.read(length, at: offset), Self.header(number))
                guard sealed.starts(with: header), let text = try key.open(sealed, headerCount: header.count) else {
                    throw CofferError(.failed, "\(file.name) was changed", hint: "check the disk, and try again")
                }
                try body(text.split(separator: 0x0A).map { Array($0) })
                offset += length
            }
        }
        if !newest.isEmpty { try body(newest) }
    }

    private static func header(_ number: Int) -> [UInt8] { Array("\(number) ".utf8) }
}
