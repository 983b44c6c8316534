import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The user's terminal, for asking for secrets. It is there even when the standard streams are redirected.
struct Terminal {
    /// The longest line that every terminal delivers whole. A terminal may silently cut a longer one.
    private static let longestLine: Int = 1000

    private let file: File

    /// Nil if the process has no terminal.
    init?() {
        guard let file = try? File(path: "/dev/tty", flags: O_RDWR) else { return nil }
        self.file = file
    }

    /// Reads one line without echo, straight into secret memory.
    func secretLine(prompt: String) throws -> SecretBytes {
        try withoutEcho(prompt: prompt) {
            try SecretBytes(capacity: Self.longestLine + 1) { buffer in
                var count = 0
                while count < buffer.count {
                    let added = try file.read(into: .init(rebasing: buffer[count...]))
                    guard added > 0 else {
                        throw CofferError(.locked, "no passphrase was typed", hint: "type it, then press Enter")
                    }
                    count += added
                    if buffer[count - 1] == 0x0A { return count - 1 }
                }
                throw CofferError(
                    .badInput, "a typed passphrase may have at most \(Self.longestLine) bytes",
                    hint: "put a longer one in a file, and give --passphrase-file")
            }
        }
    }

    /// Reads without echo up to Ctrl-D, so that a secret of several lines is not cut off after its first.
    func secretText(prompt: String) throws -> SecretBytes {
        try withoutEcho(prompt: prompt) { try SecretBytes.contents(of: file) }
    }

    /// Runs `read` with the echo off. Restoring the settings discards unread input, so the rest of a pasted secret
    /// never reaches the shell.
    private func withoutEcho(prompt: String, _ read: () throws -> SecretBytes) throws -> SecretBytes {
        try TerminalRestorer.lock.withLock { _ in
            var settings = termios()
            try systemCall("ask at the terminal") { tcgetattr(file.descriptor, &settings) }
            TerminalRestorer.restoring(settings, of: file.descriptor)
            defer {
                TerminalRestorer.restore()
                try? file.write([0x0A])
            }
            settings.c_lflag = settings.c_lflag & ~tcflag_t(ECHO | ECHONL) | tcflag_t(ICANON)
            // Ctrl-Z is disabled, because the shell would turn the echo back on and `fg` would leave it so.
            let disabled = fpathconf(file.descriptor, Int32(_PC_VDISABLE))
            withUnsafeMutableBytes(of: &settings.c_cc) { $0[Int(VSUSP)] = UInt8(truncatingIfNeeded: disabled) }
            try systemCall("ask at the terminal") { tcsetattr(file.descriptor, TCSAFLUSH, &settings) }
            try file.write(Array(prompt.utf8))
            return try read()
        }
    }
}

/// Puts the terminal's settings back before a signal ends the process.
private enum TerminalRestorer {
    /// This lock is held for the whole of a prompt, and so guards the variables below.
    static let lock: Lock<Void> = Lock(())

    private static let signals: [Int32] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT]
    private nonisolated(unsafe) static var descriptor: Int32 = -1
    private nonisolated(unsafe) static var settings: termios = termios()
    private nonisolated(unsafe) static var earlierActions: [sigaction] = signals.map { _ in sigaction() }

    static func restoring(_ settings: termios, of descriptor: Int32) {
        self.descriptor = descriptor
        self.settings = settings
        for (index, number) in signals.enumerated() { sigaction(number, nil, &earlierActions[index]) }
        for (index, number) in signals.enumerated() {
            let earlier = signal(number) { number in
                TerminalRestorer.restore()
                raise(number)
            }
            let wasIgnored = unsafeBitCast(earlier, to: Int.self) == unsafeBitCast(SIG_IGN, to: Int.self)
            if wasIgnored { sigaction(number, &earlierActions[index], nil) }
        }
    }

    /// Runs in a signal handler too, so it allocates nothing and takes no lock.
    static func restore() {
        var settings = settings
        tcsetattr(descriptor, TCSAFLUSH, &settings)
        var index = 0
        while index < signals.count {
            var action = earlierActions[index]
            sigaction(signals[index], &action, nil)
            index += 1
        }
    }
}
