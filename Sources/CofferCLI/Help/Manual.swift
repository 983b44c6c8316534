import Coffer

extension Command {
    static let manual: Command = Command(
        "manual", summary: "Print the man page", example: "coffer manual | man -l -"
    ) { call in
        let page = CommandTable.coffer.manual
        call.output.print(page, json: ["manual": .string(page)])
    }
}

extension CommandTable {
    private static let overview: String = """
        A P-256 key in an enclave wraps each secp256k1 key. A key is unwrapped only inside a signing session, which
        wipes every copy before it returns.

        Options may stand anywhere after coffer, and all that follows -- is an argument. Results go to standard output,
        remarks and progress to standard error. A command that fails prints no result, unless its report is the result.
        No secret is taken from an argument.
        """

    private static let variables: KeyValuePairs<String, String> = [
        "COFFER_WALLET": "The wallet's folder, unless --wallet is given",
        "COFFER_PASSPHRASE_FILE": "The passphrase file, unless --passphrase-file is given",
        "XDG_DATA_HOME": "Where the default wallet, coffer, lies (default: ~/.local/share)",
        "NO_COLOR": "If set, turns colour off",
    ]

    /// coffer(1), in roff.
    var manual: String {
        var lines = [".TH COFFER 1 \"\" \"coffer \(Version.number)\" \"User Commands\"", ".nh", ".ad l"]
        lines += [".SH NAME", "coffer \\- \(Self.tagline)", ".SH SYNOPSIS", ".B coffer", "COMMAND [OPTIONS]"]
        lines += [".SH DESCRIPTION"] + Roff.paragraphs(Self.overview) + Roff.example(Self.firstSteps)
        lines += [".SH OPTIONS"] + Parameter.common.flatMap { Roff.definition($0.spelling, $0.explanation) }
        for section in sections {
            lines.append(".SH \"\(Roff.escaped(section.title.uppercased()))\"")
            for command in section.commands {
                lines.append(".SS \"\(Roff.escaped(command.synopsis))\"")
                lines += Roff.paragraphs("\(command.summary).\n\n\(command.details)")
                lines += command.parameters.flatMap { Roff.definition($0.spelling, $0.explanation) }
                lines += Roff.example(command.example)
            }
        }
        lines += [".SH ENVIRONMENT"] + Self.variables.flatMap { Roff.definition($0, $1) }
        lines += [".SH \"EXIT STATUS\""] + Roff.definition("0", "Success")
        lines += CofferError.Code.allCases.flatMap { Roff.definition("\($0.exitCode) (\($0.rawValue))", $0.meaning) }
        lines += Roff.definition("141", "The reader of standard output went away")
        return lines.joined(separator: "\n")
    }
}

private enum Roff {
    static func paragraphs(_ text: String) -> [String] {
        Reflow.paragraphs(text).flatMap { [".PP", escaped($0)] }
    }

    static func definition(_ term: String, _ meaning: String) -> [String] {
        [".TP", "\\fB\(escaped(term))\\fR", escaped(meaning + ".")]
    }

    static func example(_ text: String) -> [String] {
        [".PP", ".RS", ".EX"] + Reflow.split(text).map { escaped("$ " + $0) } + [".EE", ".RE"]
    }

    /// Text that roff prints as it is, so that what a reader copies from the page works in a shell.
    static func escaped(_ text: String) -> String {
        text.unicodeScalars.reduce(into: text.hasPrefix(".") ? "\\&" : "") { result, scalar in
            switch scalar {
            case "\\": result += "\\e"
            case "-": result += "\\-"
            case "'": result += "\\(aq"
            case "\"": result += "\\(dq"
            case "`": result += "\\(ga"
            case "~": result += "\\(ti"
            case _ where scalar.isASCII: result.unicodeScalars.append(scalar)
            default:
                let digits = String(scalar.value, radix: 16, uppercase: true)
                result += "\\[u\(String(repeating: "0", count: max(0, 4 - digits.count)))\(digits)]"
            }
        }
    }
}

extension CofferError.Code {
    fileprivate var meaning: String {
        switch self {
        case .failed: "A check did not hold, or the system failed"
        case .usage: "A command or option is unknown or misused"
        case .badInput: "The input is malformed, contradictory or too large, or holds nothing of ours to sign"
        case .refused: "A policy, a safety check or the key's state forbids it"
        case .locked: "The passphrase is wrong or missing, or the enclave or keychain cannot be used"
        case .notFound: "There is no such wallet, key or file"
        case .exists: "The name or file is taken"
        case .conflict: "The idempotency key was used for another request"
        case .damaged: "A wallet, backup or sealed data fails its check, or comes from a newer Coffer"
        }
    }
}
