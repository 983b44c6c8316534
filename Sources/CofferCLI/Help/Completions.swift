import Coffer

extension Command {
    private static let shell: Parameter = .argument("SHELL", "The shell", choices: ["bash", "zsh", "fish"])

    static let completions: Command = Command(
        "completions", summary: "Print a shell's completion script", parameters: [shell],
        example: "coffer completions bash > ~/.local/share/bash-completion/completions/coffer"
    ) { call in
        let completions = Completions(CommandTable.coffer)
        let script =
            switch try call.value(shell) {
            case "bash": completions.bash
            case "zsh": completions.zsh
            default: completions.fish
            }
        call.output.print(script, json: ["script": .string(script)])
    }
}

/// Completion scripts. Each finds its place by walking the words typed so far, then offers what may come there.
struct Completions {
    /// `coffer` itself, a group such as `coffer key`, or a command.
    private struct Place {
        let name: String
        /// The commands or fixed arguments that may come next.
        let words: [(word: String, meaning: String)]
        let options: [Parameter]
        let takesPath: Bool
    }

    private let places: [Place]

    init(_ table: CommandTable) {
        func places(from words: [String]) -> [Place] {
            let command = table.commands.first { $0.words == words }
            let arguments = command?.arguments ?? []
            let next = table.words(after: words).map { word in
                let section = table.sections.first { $0.commands.contains { $0.words.starts(with: words + [word]) } }
                return (word, table.commands.first { $0.words == words + [word] }?.summary ?? section?.title ?? "")
            }
            let place = Place(
                name: (["coffer"] + words).joined(separator: " "),
                words: next + arguments.flatMap { argument in argument.choices.map { ($0, argument.help) } },
                options: (command?.options ?? []) + Parameter.common, takesPath: arguments.contains(where: \.takesPath))
            return [place] + next.flatMap { places(from: words + [$0.0]) }
        }
        self.places = places(from: [])
    }

    var bash: String {
        """
        _coffer() {
            local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}
            local -a typed=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
            # Bash parts --option=value at the sign.
            [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
            [[ $current == = ]] && current=
        \(offers { word, _ in word })
            COMPREPLY=()
            for word in "${offered[@]}"; do
                [[ $word == "$current"* ]] && COMPREPLY+=("$word")
            done
            [[ -z $paths ]] || compopt -o default
        }
        complete -F _coffer coffer
        """
    }

    var zsh: String {
        """
        #compdef coffer
        _coffer() {
            local previous=${words[CURRENT-1]}
            local -a typed=("${(@)words[2,CURRENT-1]}")
            [[ $PREFIX == --*=* ]] && previous=${PREFIX%%=*} && compset -P 1 '*='
            local current=$PREFIX
        \(offers { "\($0):\($1)" })
            _describe coffer offered || { [[ -n $paths ]] && _files }
        }
        if [[ ${funcstack[1]} == _coffer ]]; then _coffer "$@"; else compdef _coffer coffer; fi
        """
    }

    var fish: String {
        let header = """
            function __coffer_is_at
                set -l place coffer
                for word in (commandline -opc)[2..-1]
                    contains -- "$place $word" \(places.map { quoted($0.name) }.joined(separator: " "))
                    and set place "$place $word"
                end
                test "$place" = "$argv"
            end
            complete -c coffer -f
            """
        let rules = places.flatMap { place in
            let start = "complete -c coffer -n \(quoted("__coffer_is_at \(place.name)"))"
            let options = place.options.map { option in
                let choices = quoted(option.choices.joined(separator: " "))
                let value = option.takesPath ? " -r -F" : option.takesValue ? " -x -a \(choices)" : ""
                return "\(start) -l \(option.name.dropFirst(2))\(value) -d \(quoted(option.help))"
            }
            return place.words.map { "\(start) -a \($0) -d \(quoted($1))" } + options
                + (place.takesPath ? ["\(start) -F"] : [])
        }
        return ([header] + rules).joined(separator: "\n")
    }

    /// The part that bash and zsh share: from the words in `typed`, it sets `offered`, `flags` and `paths`.
    private func offers(entry: (_ word: String, _ meaning: String) -> String) -> String {
        func array(_ entries: [String]) -> String { "(\(entries.map(quoted).joined(separator: " ")))" }
        let atPlaces = places.map { place in
            let offered = array(place.words.map(entry))
            let flags = array(place.options.map { entry($0.name, $0.help) })
            return "\(quoted(place.name))) offered=\(offered) flags=\(flags) paths=\(place.takesPath ? "yes" : "") ;;"
        }
        let afterOptions = places.flatMap { place in
            place.options.filter(\.takesValue).map { option in
                let offer = "offered=\(array(option.choices)) paths=\(option.takesPath ? "yes" : "")"
                return "\(quoted("\(place.name) \(option.name)"))) \(offer) ;;"
            }
        }
        return """
                local place=coffer word paths=
                local -a offered=() flags=()
                for word in "${typed[@]}"; do
                    case "$place $word" in
                        \(places.map { quoted($0.name) }.joined(separator: " | "))) place="$place $word" ;;
                    esac
                done
                case $place in
                    \(atPlaces.joined(separator: "\n        "))
                esac
                case "$place $previous" in
                    \(afterOptions.joined(separator: "\n        "))
                esac
                [[ $current == -* ]] && offered=("${flags[@]}") paths=
            """
    }

    /// Quotes text as one word, in a way that bash, zsh and fish all accept.
    private func quoted(_ text: String) -> String {
        "'" + text.map { $0 == "'" || $0 == "\\" ? "'\\\($0)'" : String($0) }.joined() + "'"
    }
}
