@_exported import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// One case of a fixture file: a key, a signing command, its input, and what it should print.
///
/// A case that could not be read is a fixture too, and fails when it is checked. Fixture keys are plain text in
/// ordinary memory, so use keys that hold nothing.
public struct Fixture: Sendable, CustomStringConvertible {
    /// The case's own name, or else its line number.
    package let name: String
    /// The file that it is in.
    package let file: String
    /// The line on which it begins.
    package let line: Int

    let request: Result<Request, CofferError>
    /// The case's range in the file's text.
    let range: Range<Int>

    struct Request: Sendable {
        enum Expectation {
            case output(JSON)
            case error(CofferError.Code)
        }

        let key: [UInt8]
        let password: String?
        let arguments: [String]
        let input: [UInt8]
        let expectation: Expectation?
    }

    /// The name, which is how a test framework shows the case.
    public var description: String { name.printable }

    /// Whether the name contains `pattern`, or matches it as a glob. A case that could not be read is always chosen, so
    /// that a filter cannot hide its failure.
    package func isChosen(by pattern: String?) -> Bool {
        guard let pattern, case .success = request else { return true }
        return name.contains(pattern) || fnmatch(pattern, name, 0) == 0
    }

    /// Whether the case has no expectation yet or could not be read, which are the cases that `record` takes.
    package var lacksExpectation: Bool { (try? request.get())?.expectation == nil }

    /// The fixtures of a file, or of every `.json` and `.jsonl` file in and below a folder. Finding none is `notFound`.
    public static func all(in path: String) throws -> [Fixture] {
        let fixtures = FixtureFile.all(in: [path]).flatMap(\.fixtures)
        guard !fixtures.isEmpty else { throw CofferError.noFixtures(.notFound) }
        return fixtures
    }
}

extension Fixture.Request {
    private static let commands: [String] = [
        "eth sign", "eth sign-message", "eth sign-typed-data", "eth sign-authorization", "btc sign", "btc sign-message",
    ]

    init(_ json: JSON) throws {
        let fields = try JSONField(json).object(allowing: [
            "name", "key", "password", "command", "options", "input", "expect", "expectError",
        ])
        func text(_ name: String) throws -> [UInt8] {
            let value = try fields.required(name).value
            return value.string.map { Array($0.utf8) } ?? value.bytes
        }
        _ = try fields.required("name").string()
        let command = try fields.required("command")
        let words = try command.string().split(separator: " ").map(String.init)
        guard Self.commands.contains(words.joined(separator: " ")) else {
            throw command.reject("is not a signing command", hint: "use \(Self.commands.listed(with: "or"))")
        }
        if let error = fields["expectError"], fields["expect"] != nil {
            throw error.reject("stands beside \"expect\"", hint: "give one or the other")
        }
        key = try text("key")
        password = try fields["password"]?.string()
        arguments = try words + (fields["options"]?.map { try $0.string() } ?? [])
        input = try text("input")
        expectation =
            try fields["expectError"].map { .error(try $0.choice()) } ?? fields["expect"].map { .output($0.value) }
    }
}

extension CofferError {
    package static func noFixtures(_ code: Code) -> CofferError {
        CofferError(
            code, "there are no fixtures to run",
            hint: "check the paths and any name given; a folder is searched for .json and .jsonl")
    }
}
