import CofferSystem

/// Standard error, whose last line on a terminal can be a progress bar.
///
/// A failed write is ignored. There is nowhere left to report it, and it should not stop the command's work.
final class StatusLine: Sendable {
    private static let barWidth: Int = 24
    private static let erase: String = "\r\u{1B}[K"

    let stream: Console.Stream
    /// When the bar on the screen was drawn; nil if there is none.
    private let drawn: Lock<ContinuousClock.Instant?> = Lock(nil)

    init(_ stream: Console.Stream) {
        self.stream = stream
    }

    func print(_ line: String) { replaceBar(with: line + "\n") }

    func clear() { replaceBar(with: "") }

    /// Draws the bar at most ten times a second, and removes it when the work is done. A total of zero means that the
    /// total is unknown.
    func show(_ label: String, done: Int, total: Int) {
        guard stream.isTerminal else { return }
        guard done < total || total <= 0 else { return clear() }
        drawn.withLock { drawn in
            if let drawn, drawn.duration(to: .now) < .milliseconds(100) { return }
            drawn = .now
            write("\(Self.erase)\(label) \(total > 0 ? Self.bar(done: done, total: total) : "\(done)")")
        }
    }

    private static func bar(done: Int, total: Int) -> String {
        let filled = Int(Double(max(0, done)) / Double(total) * Double(barWidth))
        return "[\(String(repeating: "#", count: filled).padded(to: barWidth))] \(done)/\(total)"
    }

    private func replaceBar(with text: String) {
        drawn.withLock { drawn in
            write(drawn == nil ? text : Self.erase + text)
            drawn = nil
        }
    }

    private func write(_ text: String) {
        if !text.isEmpty { try? stream.write(Array(text.utf8)) }
    }
}
