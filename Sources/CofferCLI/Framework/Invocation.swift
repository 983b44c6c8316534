import Coffer
import CofferService
import CofferSystem

/// One run of a command: the values that it was given, its input, and its output.
final class Invocation {
    let command: Command
    let output: Output
    let console: Console
    /// A wallet that is already open, for a command run inside another.
    let lentWallet: Wallet?
    /// The wallet, once the command has opened it.
    var openWallet: Wallet?
    /// The service, once the command has read its token, which may come from a pipe.
    var knownService: RemoteService?
    private let values: [String: [String]]

    init(_ command: Command, values: [String: [String]], console: Console, output: Output, lentWallet: Wallet?) {
        self.command = command
        self.values = values
        self.console = console
        self.output = output
        self.lentWallet = lentWallet
    }

    /// The value of an argument or option, if it was given.
    subscript(parameter: Parameter) -> String? { values[parameter.name]?.first }

    func has(_ parameter: Parameter) -> Bool { values[parameter.name] != nil }

    /// All values of a repeating argument or option.
    func all(_ parameter: Parameter) -> [String] { values[parameter.name] ?? [] }

    /// The value, or a usage error.
    func value(_ parameter: Parameter) throws -> String {
        guard let value = self[parameter] else {
            throw command.misuse("`coffer \(command.name)` needs \(parameter.spelling)")
        }
        return value
    }

    /// The value as `parse` reads it, with the parameter named in any error.
    func parsed<Value>(_ parameter: Parameter, by parse: (String) throws -> Value) throws -> Value? {
        try self[parameter].map { text in try locating(parameter.name) { try parse(text) } }
    }

    func integer<Value: FixedWidthInteger>(_ parameter: Parameter, in range: ClosedRange<Value>) throws -> Value? {
        try self[parameter].map { text in
            guard let value = Value(text), range.contains(value) else {
                throw command.misuse(
                    "\(parameter.name) cannot be \(text.quoted)",
                    hint: "give a whole number from \(range.lowerBound) to \(range.upperBound)")
            }
            return value
        }
    }

    /// Opens the file that the argument names, or standard input if it is `-` or left out.
    ///
    /// Read it with `readAll(limit:)`, or line by line with `LineReader`.
    func input(_ parameter: Parameter = .input("")) throws -> any ByteSource {
        if let path = self[parameter], path != "-" { return try File(path: path) }
        if (console.input as? File)?.isTerminal == true {
            output.log("reading standard input; end it with Ctrl-D")
        }
        return console.input
    }
}
