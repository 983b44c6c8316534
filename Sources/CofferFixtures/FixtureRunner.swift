import Coffer
import CofferSystem

/// A way to run a signing command on an open wallet. `import CofferCLI` gives the real one, `.coffer`.
public struct FixtureCommand: Sendable {
    /// Returns what the command prints, or throws its error.
    package typealias Run = @Sendable (_ arguments: [String], _ input: [UInt8], _ wallet: Wallet) throws -> [UInt8]

    /// Throws unless the arguments make the command sign the fixture's input.
    let check: @Sendable (_ arguments: [String]) throws -> Void
    let run: Run

    package init(check: @escaping @Sendable (_ arguments: [String]) throws -> Void, run: @escaping Run) {
        self.check = check
        self.run = run
    }
}

/// Runs fixtures in a throwaway wallet, by the same steps as real keys take: import, wrap, store, unwrap, sign, wipe.
///
/// Threads may share a runner. It leaves nothing in a TPM, a token or a keyring once it is closed or released.
public final class FixtureRunner: Sendable {
    private let command: FixtureCommand
    private let throwaway: Lock<ThrowawayVault?>

    /// Makes the wallet. Only a PKCS#11 token needs `pin`.
    public init(
        command: FixtureCommand, enclave: EnclaveSpec = .software, keychain: KeychainSpec = .sqlite,
        pin: Passphrase = .absent
    ) throws {
        self.command = command
        throwaway = Lock(try ThrowawayVault(enclave: enclave, keychain: keychain, pin: pin))
    }

    deinit {
        try? close()
    }

    /// Removes the wallet now, and reports what could not be removed.
    public func close() throws {
        try throwaway.withLock { try $0.take()?.destroy() }
    }

    /// Throws unless the fixture gives what it expects. The error names the field that differs.
    public func check(_ fixture: Fixture) throws {
        let request = try fixture.request.get()
        guard let expectation = request.expectation else {
            throw CofferError(
                .badInput, "it has neither \"expect\" nor \"expectError\"",
                advice: "add one, or \(.recordFixture)")
        }
        switch (expectation, try outcome(of: request)) {
        case (.output(let expected), .success(let output)):
            let differences = Difference.between(expected, and: output)
            guard differences.isEmpty else { throw mismatch(differences.joined(separator: "; ")) }
        case (.error(let code), .failure(let error)):
            guard code == error.code else {
                throw mismatch("expected the error \(code), got \(error.code): \(error.message)")
            }
        case (.output, .failure(let error)): throw error.at("expected a result, got the error \(error.code)")
        case (.error(let code), .success): throw mismatch("expected the error \(code), but it was signed")
        }
    }

    /// Runs fixtures of a file, writes their output into it as their expectations, and returns their results. A fixture
    /// that fails is left unchanged.
    package func record(_ fixtures: [Fixture], in file: FixtureFile, beforeEach: () throws -> Void) throws
        -> [FixtureResult]
    {
        var outputs: [(fixture: Fixture, output: JSON)] = []
        let results = try fixtures.map { fixture in
            try beforeEach()
            return FixtureResult(fixture) { outputs.append((fixture, try recording(of: fixture))) }
        }
        if !outputs.isEmpty { try file.record(outputs) }
        return results
    }

    private func recording(of fixture: Fixture) throws -> JSON {
        let output = try outcome(of: fixture.request.get()).mapError {
            CofferError($0.code, $0.message, hint: "if that is what should happen, add \"expectError\": \"\($0.code)\"")
        }.get()
        return output.hasPrefix("{") || output.hasPrefix("[")
            ? (try? JSON(parsing: output)) ?? .string(output) : .string(output)
    }

    /// The command's output without its final line end, or the command's error. An error in setting up is thrown
    /// instead, so that it cannot be mistaken for an expected error.
    private func outcome(of request: Fixture.Request) throws -> Result<String, CofferError> {
        try throwaway.withLock { throwaway in
            guard let throwaway else { throw CofferError(.usage, "the fixture runner is closed", hint: "make another") }
            let name = try throwaway.empty()
            let arguments = ["--key", name] + request.arguments
            try locating("its options") { try command.check(arguments) }
            let password = try request.password.map { try SecretBytes(copying: $0.utf8) }
            _ = try locating("its key") {
                try Wallet(throwaway.vault).importKey(
                    named: name, from: SecretBytes(copying: request.key), password: password)
            }
            return Result {
                let output = try command.run(arguments, request.input, Wallet(throwaway.vault))
                return String(decoding: output.dropLast(output.last == 0x0A ? 1 : 0), as: UTF8.self)
            }.mapError(CofferError.init)
        }
    }

    private func mismatch(_ message: String) -> CofferError {
        CofferError(
            .failed, message, hint: "if the new result is the right one, remove the expectation and record it again")
    }
}
