import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The three streams of a command: the process's own, or ones in memory.
struct Console {
    struct Stream: Sendable {
        let isTerminal: Bool
        let hasColour: Bool
        let write: @Sendable ([UInt8]) throws -> Void

        /// The terminal's SGR codes: bold, and for most styles a colour.
        enum Style: String {
            case heading = "1"
            case error = "1;31"
            case warning = "1;33"
            case hint = "1;36"
        }

        func styled(_ text: String, _ style: Style) -> String {
            hasColour ? "\u{1B}[\(style.rawValue)m\(text)\u{1B}[0m" : text
        }
    }

    let input: any ByteSource
    let results: Stream
    let remarks: Stream

    static var standard: Console {
        Console(input: File.standardInput, results: Stream(.standardOutput), remarks: Stream(.standardError))
    }
}

/// Thrown when the reader of standard output has closed it, as `head` does.
struct ClosedPipe: Error {}

extension Console.Stream {
    init(_ file: File) {
        let isTerminal = file.isTerminal && environmentValue("TERM") != "dumb"
        self.init(isTerminal: isTerminal, hasColour: isTerminal && environmentValue("NO_COLOR") == nil) { bytes in
            do {
                try file.write(bytes)
            } catch let error as CofferError where error == .system("write \(file.name)", EPIPE) {
                throw ClosedPipe()
            }
        }
    }

    init(collectingIn bytes: Lock<[UInt8]>, isTerminal: Bool = false) {
        self.init(isTerminal: isTerminal, hasColour: isTerminal) { more in bytes.withLock { $0 += more } }
    }
}
