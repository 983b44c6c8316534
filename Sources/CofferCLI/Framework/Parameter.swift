/// An argument or option of a command. The body asks for its value with the same `Parameter` that declares it.
struct Parameter: Sendable {
    /// `--key` for an option, `NAME` for an argument.
    let name: String
    /// What help calls the value; nil for a flag. Shells complete `FILE`, `DIR`, `PATH` and `PEM` as paths.
    let placeholder: String?
    private(set) var help: String
    /// The only values allowed, if there is such a list.
    private(set) var choices: [String] = []
    private(set) var isRequired: Bool = false
    private(set) var repeats: Bool = false

    /// An argument, known by its place. It is required unless made `optional`.
    static func argument(_ name: String, _ help: String, choices: [String] = []) -> Parameter {
        Parameter(name: name, placeholder: name, help: help, choices: choices, isRequired: true)
    }

    /// An option that takes a value.
    static func option(_ name: String, _ placeholder: String, _ help: String, choices: [String] = []) -> Parameter {
        Parameter(name: name, placeholder: placeholder, help: help, choices: choices)
    }

    /// An option that takes no value.
    static func flag(_ name: String, _ help: String) -> Parameter {
        Parameter(name: name, placeholder: nil, help: help)
    }

    var required: Parameter { changing { $0.isRequired = true } }
    var optional: Parameter { changing { $0.isRequired = false } }
    /// For an option that may be given again, or a command's last argument, which then takes all that remain.
    var repeating: Parameter { changing { $0.repeats = true } }

    /// The same parameter, with help that fits one command.
    func described(as help: String) -> Parameter { changing { $0.help = help } }

    var isOption: Bool { name.hasPrefix("-") }
    var takesValue: Bool { placeholder != nil }
    var takesPath: Bool { ["FILE", "DIR", "PATH", "PEM"].contains { placeholder?.hasSuffix($0) == true } }

    /// As a synopsis writes it: `--key NAME`, `PATH...`.
    var spelling: String {
        guard isOption, let placeholder else { return repeats ? name + "..." : name }
        return "\(name) \(placeholder)"
    }

    /// The help, with the choices.
    var explanation: String { choices.isEmpty ? help : "\(help) (\(choices.joined(separator: ", ")))" }

    private func changing(_ change: (inout Parameter) -> Void) -> Parameter {
        var copy = self
        change(&copy)
        return copy
    }
}

extension Parameter {
    /// The options that every command takes.
    static let common: [Parameter] = [.wallet, .passphraseFile, .deviceTimeout, .json, .help, .version]

    static let wallet: Parameter = .option(
        "--wallet", "DIR", "The wallet's folder (default: $COFFER_WALLET, else $XDG_DATA_HOME/coffer)")
    static let passphraseFile: Parameter = .option(
        "--passphrase-file", "FILE",
        "A file that holds the passphrase or PIN (default: $COFFER_PASSPHRASE_FILE, else ask at the terminal)")
    static let deviceTimeout: Parameter = .option(
        "--device-timeout", "SECONDS", "How long a TPM or token may take over one call (default: 30)")
    static let json: Parameter = .flag("--json", "Print one JSON value, and any error as JSON on standard error")
    static let help: Parameter = .flag("--help", "Show help with an example")
    static let version: Parameter = .flag("--version", "Show the version and the back ends of this build")

    /// The argument that `Invocation.input()` opens. `what` names its content, as in "The transaction".
    static func input(_ what: String) -> Parameter {
        .argument("FILE", "\(what); standard input if it is - or left out").optional
    }
}
