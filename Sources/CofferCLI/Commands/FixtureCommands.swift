import Coffer
import CofferFixtures
import CofferSystem
import Synchronization

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension FixtureCommand {
    /// The `coffer` command itself, run inside this process.
    public static let coffer: FixtureCommand = FixtureCommand(
        check: checkOptions, run: { try CommandTable.coffer.capture($0, input: $1, wallet: $2) })

    /// Allows only the signing command's own options. Any other argument could make a fixture sign something other than
    /// its input.
    private static func checkOptions(_ arguments: [String]) throws {
        let hint = "give only the command's own options, or --json"
        guard case .run(let command, let values) = try CommandTable.coffer.parse(arguments) else {
            throw CofferError(.usage, "--help and --version sign nothing", hint: hint)
        }
        guard command.arguments.allSatisfy({ values[$0.name] == nil }) else {
            throw CofferError(.usage, "an argument would take the place of \"input\"", hint: hint)
        }
        for option in Parameter.common where option.name != Parameter.json.name && values[option.name] != nil {
            throw CofferError(.usage, "\(option.name) has no meaning in a fixture", hint: hint)
        }
    }
}

extension Command {
    private static let paths: Parameter = Parameter.argument(
        "PATH", "A fixture file, or a folder to search for .json and .jsonl"
    ).repeating
    private static let only: Parameter = .option(
        "--name", "PATTERN", "Take only fixtures whose name holds this text, or matches this glob")
    private static let junit: Parameter = .option("--junit", "FILE", "Also write a JUnit report to this file")

    static let fixturesRun: Command = Command(
        "fixtures run", summary: "Check that fixtures sign to the bytes that they expect",
        details: """
            Each fixture is imported, wrapped, stored, unwrapped, signed and wiped in a throwaway wallet. Yours is never
            touched, and only a token asks for a passphrase. Any failure, or no fixture at all, exits 1.
            """,
        parameters: [paths, only, junit, .enclave, .keychain],
        example: "coffer fixtures run fixtures/ --junit report.xml"
    ) { call in
        let reportFile = try emptiedReport(for: call)
        let fixtures = FixtureFile.all(in: call.all(paths)).flatMap(\.fixtures).filter { $0.isChosen(by: call[only]) }
        let progress = call.output.progress("Running")
        let report = try withRunner(for: call) { runner in
            try fixtures.enumerated().map { index, fixture in
                try Interruption.check()
                defer { progress(index + 1, fixtures.count) }
                return FixtureResult(fixture) { try runner.check(fixture) }
            }
        }
        try reportFile?.write(Array(report.junit.utf8))
        try print(report, verb: "passed", isEmpty: fixtures.isEmpty, to: call.output)
    }

    static let fixturesRecord: Command = Command(
        "fixtures record", summary: "Fill in what each new fixture expects",
        details:
            "Adds `expect` where there is no expectation, and changes nothing else. Read what it adds before you trust it.",
        parameters: [paths, only, .enclave, .keychain], example: "coffer fixtures record fixtures/"
    ) { call in
        let files = FixtureFile.all(in: call.all(paths))
        let chosen = files.map { $0.fixtures.filter { $0.isChosen(by: call[only]) } }
        let total = chosen.joined().count(where: \.lacksExpectation)
        let progress = call.output.progress("Recording")
        var done = 0
        let report = try withRunner(for: call) { runner in
            try zip(files, chosen).flatMap { file, fixtures in
                try runner.record(fixtures.filter(\.lacksExpectation), in: file) {
                    try Interruption.check()
                    progress(done, total)
                    done += 1
                }
            }
        }
        try print(report, verb: "recorded", isEmpty: chosen.joined().isEmpty, to: call.output)
    }

    /// Opens and empties the report's file before the run. A bad path is then found at once, and a run that stops does
    /// not leave the previous run's report behind.
    private static func emptiedReport(for call: Invocation) throws -> File? {
        guard let path = try call.newFile(junit) else { return nil }
        let target = Path.resolvingLinks(path)
        guard ![path, target].contains(where: FixtureFile.hasFixtureExtension),
            !call.all(paths).map(Path.resolvingLinks).contains(target)
        else {
            throw call.command.misuse(
                "--junit would write over \(Path.quoted(path)), which is named as a fixture file",
                hint: "give the report a name of its own, as in --junit report.xml")
        }
        return try File(path: path, flags: O_WRONLY | O_CREAT | O_TRUNC)
    }

    private static func withRunner(for call: Invocation, _ body: (FixtureRunner) throws -> [FixtureResult]) throws
        -> FixtureReport
    {
        let options = try call.walletOptions()
        let pin = call.passphrase.remembered()
        if options.enclave.kind == .pkcs11 { _ = try pin.read() }  // A prompt must still end at Ctrl-C.
        Interruption.postpone()
        let runner = try FixtureRunner(command: .coffer, enclave: options.enclave, keychain: options.keychain, pin: pin)
        let results = Result { try body(runner) }
        try runner.close()
        return FixtureReport(try results.get().map { $0.worded(Remedy.command) })
    }

    private static func print(_ report: FixtureReport, verb: String, isEmpty: Bool, to output: Output) throws {
        output.print(report.text(verb: verb), json: report.json(verb: verb))
        try output.flush()
        guard !isEmpty else { throw CofferError.noFixtures(.failed) }
        guard report.failedCount == 0 else {
            throw CofferError(
                .failed, "\(report.failedCount.counted("fixture")) failed", hint: "run one alone with --name")
        }
    }
}

/// Puts off Ctrl-C until the fixture that is running has ended, so that the throwaway wallet is still removed.
private enum Interruption {
    private static let isDue: Atomic<Bool> = Atomic(false)

    static func postpone() {
        isDue.store(false, ordering: .relaxed)
        for number in [SIGINT, SIGTERM, SIGHUP] {
            signal(number) { number in
                Interruption.isDue.store(true, ordering: .relaxed)
                signal(number, SIG_DFL)
            }
        }
    }

    static func check() throws {
        guard isDue.load(ordering: .relaxed) else { return }
        throw CofferError(.failed, "the run was interrupted", hint: "its throwaway wallet was removed")
    }
}
