import Coffer

/// What a command line asks for.
enum ParsedCommandLine {
    case run(Command, values: [String: [String]])
    /// Help for a command, a group of commands, or with no words the whole program.
    case help(words: [String])
    case version
}

/// A command line, cut into options and the rest.
private struct Tokens {
    var words: [String] = []
    var options: [(name: String, value: String?)] = []

    init(_ arguments: [String], takesValue: (String) -> Bool) {
        var rest = arguments[...]
        while let argument = rest.popFirst() {
            if argument == "--" {
                words += rest
                return
            } else if !argument.hasPrefix("-") || argument == "-" {
                words.append(argument)
            } else if let equals = argument.firstIndex(of: "=") {
                options.append((String(argument[..<equals]), String(argument[equals...].dropFirst())))
            } else {
                let hasValue = takesValue(argument) && rest.first?.hasPrefix("--") == false
                options.append((argument == "-h" ? Parameter.help.name : argument, hasValue ? rest.popFirst() : nil))
            }
        }
    }

    func has(_ option: Parameter) -> Bool { options.contains { $0.name == option.name } }
}

extension CommandTable {
    /// Whether errors are to be JSON, which must be known even of a command line that does not parse.
    static func wantsJSON(_ arguments: [String]) -> Bool {
        arguments.prefix { $0 != "--" }.contains(Parameter.json.name)
    }

    func parse(_ arguments: [String]) throws -> ParsedCommandLine {
        let (command, tokens) = identify(arguments)
        if tokens.has(.version) { return .version }
        guard let command else { return .help(words: try helpTopic(tokens)) }
        if tokens.has(.help) { return .help(words: command.words) }
        let options = try optionValues(tokens, of: command)
        let values = try options.merging(argumentValues(tokens, of: command)) { option, _ in option }
        try check(values, of: command)
        return .run(command, values: values)
    }

    /// Finds the command that a line names. Options may come before the command's words, but only the command knows
    /// which options take a value. So the line is tokenized by each candidate's rules, and the candidate whose name
    /// then comes first is the one.
    private func identify(_ arguments: [String]) -> (Command?, Tokens) {
        let valued = Set((Parameter.common + commands.flatMap(\.parameters)).filter(\.takesValue).map(\.name))
        for command in commands where command.words.allSatisfy(arguments.contains) {
            let tokens = Tokens(arguments) { name in
                command.options.first { $0.name == name }?.takesValue ?? valued.contains(name)
            }
            if tokens.words.starts(with: command.words) { return (command, tokens) }
        }
        return (nil, Tokens(arguments, takesValue: valued.contains))
    }

    /// The help topic of a line that names no command. Throws if the line is a mistake rather than a request for help.
    private func helpTopic(_ tokens: Tokens) throws -> [String] {
        let beginsWithHelp = tokens.words.first == "help"
        let typed = Array(tokens.words.dropFirst(beginsWithHelp ? 1 : 0))
        var known: [String] = []
        for word in typed where !words(after: known).isEmpty {
            guard words(after: known).contains(word) else { throw unknownCommand(typed, after: known) }
            known.append(word)
        }
        if beginsWithHelp || tokens.has(.help) { return known }
        guard known.isEmpty else {
            throw CofferError(
                .usage, "`coffer \(known.joined(separator: " "))` needs a command",
                hint: "add one of \(words(after: known).listed(with: "or"))")
        }
        guard let option = tokens.options.first else { return [] }
        let near = option.name.nearest(in: Parameter.common.map(\.name)).flatMap { $0 == option.name ? nil : $0 }
        throw CofferError(
            .usage, "no command was given", hint: near.map { "did you mean `\($0)`?" } ?? "see `coffer --help`")
    }

    private func unknownCommand(_ typed: [String], after known: [String]) -> CofferError {
        let word = typed[known.count]
        let group = (["coffer"] + known).joined(separator: " ")
        var guesses = commands.filter { $0.words.last == word }.map { "`coffer \($0.name)`" }
        let siblings = words(after: known)
        if let near = word.nearest(in: siblings) ?? siblings.first(where: { word.count > 1 && word.hasPrefix($0) }),
            guesses.isEmpty || !known.isEmpty
        {
            guesses = ["`\(group) \(near)`"]
        }
        // Twelve words or more may be a mnemonic that was pasted without quotes, so none of them is shown.
        let shown = typed.count < 12 ? word.quoted : "of that name"
        return CofferError(
            .usage, "`\(group)` has no command \(shown)",
            hint: guesses.isEmpty ? "see `\(group) --help`" : "did you mean \(guesses.listed(with: "or"))?")
    }

    private func optionValues(_ tokens: Tokens, of command: Command) throws -> [String: [String]] {
        var values: [String: [String]] = [:]
        for (name, value) in tokens.options {
            guard let option = (command.options + Parameter.common).first(where: { $0.name == name }) else {
                throw unknownOption(name, of: command)
            }
            guard values[name] == nil || option.repeats else {
                throw command.misuse("\(name) is given twice", hint: "give it once")
            }
            guard option.takesValue || value == nil else {
                throw command.misuse("\(name) takes no value", hint: "write \(name) alone, or leave it out")
            }
            // An empty value is most often a shell variable that was never set, and must not mean the default.
            guard !option.takesValue || value?.isEmpty == false else {
                throw command.misuse("\(name) needs a value", hint: "write \(option.spelling)")
            }
            values[name, default: []].append(value ?? "")
        }
        return values
    }

    private func unknownOption(_ name: String, of command: Command) -> CofferError {
        // Text that does not look like an option's name is not shown. It may be a PEM key, or a password joined to a
        // short option.
        let looksLikeName =
            name.utf8.count <= 32 && name.utf8.allSatisfy { $0.isASCIILetter || $0 == UInt8(ascii: "-") }
        let isShown = looksLikeName && (name.hasPrefix("--") || name.count == 2)
        let names = (command.options + Parameter.common).map(\.name)
        let dashed = "--" + name.drop { $0 == "-" }
        let near = dashed.nearest(in: names) ?? names.first { $0.hasPrefix(dashed) }
        return command.misuse(
            "`coffer \(command.name)` has no \(isShown ? "option \(name)" : "such option")",
            hint: near.map { "did you mean `\($0)`?" })
    }

    private func argumentValues(_ tokens: Tokens, of command: Command) throws -> [String: [String]] {
        var values: [String: [String]] = [:]
        var rest = tokens.words.dropFirst(command.words.count)
        for argument in command.arguments where !rest.isEmpty {
            let count = argument.repeats ? rest.count : 1
            values[argument.name] = Array(rest.prefix(count))
            rest = rest.dropFirst(count)
        }
        guard rest.isEmpty else {
            // The extra arguments are never shown, since they may be a secret.
            let most =
                command.arguments.isEmpty ? "no arguments" : "at most \(command.arguments.count.counted("argument"))"
            throw command.misuse(
                "`coffer \(command.name)` takes \(most), but got \(tokens.words.count - command.words.count)",
                hint: "write `\(command.synopsis)`")
        }
        return values
    }

    private func check(_ values: [String: [String]], of command: Command) throws {
        for parameter in command.parameters {
            let given = values[parameter.name] ?? []
            if given.isEmpty, parameter.isRequired {
                throw command.misuse(
                    "`coffer \(command.name)` needs \(parameter.spelling)", hint: "write `\(command.synopsis)`")
            }
            if !parameter.choices.isEmpty, let value = given.first(where: { !parameter.choices.contains($0) }) {
                throw command.misuse(
                    "\(parameter.name) cannot be \(value.quoted)", hint: "use \(parameter.choices.listed(with: "or"))")
            }
        }
        for set in command.exclusive {
            let given = set.map(\.name).filter { values[$0] != nil }
            guard given.count <= 1 else {
                throw command.misuse("\(given.listed()) cannot be given together", hint: "choose one of them")
            }
        }
    }
}
