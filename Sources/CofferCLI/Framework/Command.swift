import Coffer

/// One command: its description, which the parser, the help, the manual and the completions share, and the code that
/// runs it.
struct Command: Sendable {
    /// What follows `coffer`, such as `key new`.
    let name: String
    /// One line in the imperative, with no full stop.
    let summary: String
    /// What else a user should know. A blank line parts paragraphs, and other line ends are reflowed.
    let details: String
    let parameters: [Parameter]
    /// Sets of parameters of which at most one may be given.
    let exclusive: [[Parameter]]
    /// One or more lines as a user would type them.
    let example: String
    let body: @Sendable (Invocation) throws -> Void

    init(
        _ name: String, summary: String, details: String = "", parameters: [Parameter] = [],
        exclusive: [[Parameter]] = [], example: String, body: @escaping @Sendable (Invocation) throws -> Void
    ) {
        self.name = name
        self.summary = summary
        self.details = details
        self.parameters = parameters
        self.exclusive = exclusive
        self.example = example
        self.body = body
    }

    var words: [String] { name.split(separator: " ").map(String.init) }
    var arguments: [Parameter] { parameters.filter { !$0.isOption } }
    var options: [Parameter] { parameters.filter(\.isOption) }

    /// The command with its arguments and required options, such as `coffer key delete NAME --confirm NAME`.
    var synopsis: String {
        let places = arguments.map { $0.isRequired ? $0.spelling : "[\($0.spelling)]" }
        let required = options.filter(\.isRequired).map(\.spelling)
        return (["coffer", name] + places + required + ["[OPTIONS]"]).joined(separator: " ")
    }

    /// The error for a command line that does not fit this command.
    func misuse(_ message: String, hint: String? = nil) -> CofferError {
        CofferError(.usage, message, hint: hint ?? "see `coffer \(name) --help`")
    }
}

/// The commands of a program, under the titles that help shows.
package struct CommandTable: Sendable {
    struct Section: Sendable {
        let title: String
        let commands: [Command]

        init(_ title: String, _ commands: [Command]) {
            self.title = title
            self.commands = commands
        }
    }

    let sections: [Section]

    init(_ sections: [Section]) {
        self.sections = sections
    }

    var commands: [Command] { sections.flatMap(\.commands) }

    /// The commands whose names begin with these words.
    func commands(under words: [String]) -> [Command] {
        commands.filter { $0.words.starts(with: words) }
    }

    /// The words that can follow these, each once.
    func words(after words: [String]) -> [String] {
        var seen: Set<String> = []
        return commands(under: words).compactMap { $0.words.dropFirst(words.count).first }
            .filter { seen.insert($0).inserted }
    }
}
