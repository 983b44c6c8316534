import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension CommandTable {
    /// Runs the process's command line on its standard streams, and exits.
    package func main() -> Never {
        // With these signals ignored, a write returns an error instead of killing the process, so the command can clean
        // up.
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
        occupyClosedStreams()
        let status = run(Array(CommandLine.arguments.dropFirst()), on: .standard) {
            try hardenProcess()
            try Self.check(UnsafeBufferPointer(start: CommandLine.unsafeArgv, count: Int(CommandLine.argc)))
        }
        exit(status)
    }

    /// Refuses a command line that Swift would alter. Swift replaces invalid UTF-8, so a path could name another file.
    /// Without /proc it gives no arguments at all, which would look like a request for help.
    static func check(_ commandLine: UnsafeBufferPointer<UnsafeMutablePointer<CChar>?>) throws {
        guard !commandLine.isEmpty else {
            throw CofferError(.failed, "cannot read the command line", hint: "mount /proc")
        }
        if let place = commandLine.dropFirst().firstIndex(where: { $0.flatMap { String(validatingCString: $0) } == nil }
        ) {
            throw CofferError(.usage, "argument \(place) is not UTF-8", hint: "if it names a file, rename the file")
        }
    }

    /// Runs a command line, reports any failure, and returns the exit code.
    func run(_ arguments: [String], on console: Console, first prepare: () throws -> Void = {}) -> Int32 {
        let output = Output(console, isJSON: Self.wantsJSON(arguments))
        do {
            try prepare()
            try perform(arguments, on: console, output: output, wallet: nil)
            return 0
        } catch is ClosedPipe {
            return 128 + SIGPIPE
        } catch {
            let error = CofferError(error)
            output.fail(with: error)
            return error.code.exitCode
        }
    }

    /// Runs a command line inside this process. Returns what it prints, or throws its error; remarks are dropped.
    ///
    /// A `wallet` takes the place of the one that the command would open. Threads may do this at once.
    func capture(_ arguments: [String], input: [UInt8] = [], wallet: Wallet? = nil) throws -> [UInt8] {
        let results = Lock<[UInt8]>([])
        let console = Console(
            input: MemorySource(input), results: .init(collectingIn: results), remarks: .init(collectingIn: Lock([])))
        try perform(arguments, on: console, output: Output(console, isJSON: Self.wantsJSON(arguments)), wallet: wallet)
        return results.withLock { $0 }
    }

    private func perform(_ arguments: [String], on console: Console, output: Output, wallet: Wallet?) throws {
        switch try parse(arguments) {
        case .run(let command, let values):
            let call = Invocation(command, values: values, console: console, output: output, lentWallet: wallet)
            if let seconds = try call.integer(.deviceTimeout, in: 1...3600) {
                EnclaveSpec.deviceTimeout = .seconds(seconds)
            }
            defer { call.updateKeptBackup() }
            try command.body(call)
        case .help(let words):
            output.print(
                help(for: words) { output.results.styled($0, .heading) }, json: ["help": .string(help(for: words))])
        case .version:
            output.print(Version.text, json: Version.json)
        }
        try output.flush()
    }

    /// Opens /dev/null in place of each standard stream that is closed. Otherwise the next file to be opened would get
    /// that descriptor, and the output would overwrite it. Each is opened for the opposite direction, so using it still
    /// fails.
    private func occupyClosedStreams() {
        for descriptor in STDIN_FILENO...STDERR_FILENO where fcntl(descriptor, F_GETFD) == -1 {
            _ = open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY)
        }
    }
}

extension CofferError.Code {
    var exitCode: Int32 {
        switch self {
        case .failed: 1
        case .usage: 2
        case .badInput: 3
        case .refused: 4
        case .locked: 5
        case .notFound, .exists, .conflict: 6
        case .damaged: 7
        }
    }
}
