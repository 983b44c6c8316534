import Coffer

/// What a command prints. It is held until the command has succeeded, so that one that fails prints no result.
final class Output {
    let isJSON: Bool
    let results: Console.Stream
    private let status: StatusLine
    private var heldResults: [UInt8] = []
    private var heldRemarks: [String] = []

    init(_ console: Console, isJSON: Bool) {
        self.isJSON = isJSON
        self.results = console.results
        self.status = StatusLine(console.remarks)
    }

    /// Prints the result: as JSON under --json, and otherwise as text with a line end. Empty text prints nothing.
    func print(_ text: @autoclosure () throws -> String, json: @autoclosure () throws -> JSON) rethrows {
        if isJSON { return print(json: try json()) }
        let text = try text()
        if !text.isEmpty { print(line: text) }
    }

    /// A result that is JSON with or without --json: indented on a terminal, and otherwise on one line.
    func print(json: JSON) {
        json.write(to: &heldResults, level: results.isTerminal ? 0 : nil)
        heldResults.append(0x0A)
    }

    /// One line of a result, for a caller that has looked at `isJSON` itself.
    func print(line: String) {
        heldResults += line.utf8
        heldResults.append(0x0A)
    }

    /// Bytes of a result as they are, for a caller that has looked at `isJSON` itself.
    func write(_ bytes: [UInt8]) {
        if heldResults.isEmpty { heldResults = bytes } else { heldResults += bytes }
    }

    /// A result that is bytes, which --json gives in Base64 under `name`.
    func print(bytes: [UInt8], named name: String) {
        guard isJSON else { return write(bytes) }
        // The Base64 may be large, so it is written straight between the quotes of an empty string, with no copy.
        print(json: [name: ""])
        let start = heldResults.lastIndex(of: UInt8(ascii: "\"")) ?? heldResults.endIndex
        let count = Base64.encodedCount(bytes.count)
        heldResults.insert(contentsOf: repeatElement(0, count: count), at: start)
        heldResults.withUnsafeMutableBytes { text in
            bytes.withUnsafeBytes { Base64.encode($0, into: .init(rebasing: text[start...])) }
        }
    }

    /// Adds a line for standard error, which is printed after the result.
    func remark(_ text: String) {
        heldRemarks.append("coffer: \(text.printable)")
    }

    func warn(_ text: String) {
        heldRemarks.append(labelled("warning", .warning, text))
    }

    /// Prints a warning, unless the same one is already waiting to be printed.
    func warnOnce(_ text: String) {
        if !heldRemarks.contains(labelled("warning", .warning, text)) { warn(text) }
    }

    /// Prints a line on standard error at once.
    func log(_ text: String) { logger(text) }

    /// A closure that does what `log` does, and that other threads may call.
    var logger: @Sendable (String) -> Void {
        { [status] in status.print("coffer: \($0.printable)") }
    }

    /// A closure for the library to report to, which draws a bar if standard error is a terminal.
    func progress(_ label: String) -> @Sendable (_ done: Int, _ total: Int) -> Void {
        { [status] in status.show(label, done: $0, total: $1) }
    }

    /// Prints all that is held, which then stands even if the command goes on to fail.
    func flush() throws {
        defer { heldResults = [] }
        status.clear()
        if !heldResults.isEmpty { try results.write(heldResults) }
        flushRemarks()
    }

    /// Lets a long result stream: prints what is held once it is more than a pipe takes at a time.
    func flushIfLong() throws {
        if heldResults.count >= 1 << 16 { try flush() }
    }

    /// Discards the result and reports the error. Under --json the remarks are discarded too, so that standard error is
    /// one JSON value.
    func fail(with error: CofferError) {
        let error = error.inCommandWords
        heldResults = []
        if isJSON { return status.print(error.json.description) }
        flushRemarks()
        status.print(labelled("error", .error, error.message) + "\n" + labelled("hint", .hint, error.hint))
    }

    private func flushRemarks() {
        if !heldRemarks.isEmpty { status.print(heldRemarks.joined(separator: "\n")) }
        heldRemarks = []
    }

    private func labelled(_ label: String, _ style: Console.Stream.Style, _ text: String) -> String {
        "coffer: \(status.stream.styled(label + ":", style)) \(text.printable)"
    }
}
