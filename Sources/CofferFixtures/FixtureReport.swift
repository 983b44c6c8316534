import Coffer

/// Whether one fixture passed, and how long it took.
package struct FixtureResult: Sendable {
    package let fixture: Fixture
    package private(set) var failure: CofferError?
    let duration: Duration

    package init(_ fixture: Fixture, of work: () throws -> Void) {
        let start = ContinuousClock.now
        self.fixture = fixture
        do { try work() } catch { failure = CofferError(error) }
        duration = .now - start
    }

    /// The same result, with the remedies of its failure in the words of `wording`.
    package func worded(_ wording: Phrase.Wording) -> FixtureResult {
        var result = self
        result.failure = failure?.worded(wording)
        return result
    }
}

/// The results of a run as text, JSON and JUnit XML. Each form escapes users' text.
package struct FixtureReport: Sendable {
    package let results: [FixtureResult]

    package init(_ results: [FixtureResult]) {
        self.results = results
    }

    package var failedCount: Int { results.count { $0.failure != nil } }

    /// A line for each failure, and then the counts. `verb` describes the fixtures that did not fail, such as "passed".
    package func text(verb: String) -> String {
        let failures = results.flatMap { result -> [String] in
            guard let failure = result.failure else { return [] }
            let fixture = result.fixture
            return [
                "\(fixture.file):\(fixture.line): \(fixture.name)", "  \(failure.message)", "  hint: \(failure.hint)",
            ].map(\.printable)
        }
        return (failures + ["\(results.count - failedCount) \(verb), \(failedCount) failed"]).joined(separator: "\n")
    }

    package func json(verb: String) -> JSON {
        let fixtures = results.map { result in
            JSON.members([
                "name": .string(result.fixture.name), "file": .string(result.fixture.file),
                "line": .integer(result.fixture.line),
                verb: .bool(result.failure == nil), "error": result.failure?.json["error"],
            ])
        }
        return [
            verb: .integer(results.count - failedCount), "failed": .integer(failedCount), "fixtures": .array(fixtures),
        ]
    }

    /// JUnit's XML, with a suite for each file.
    package var junit: String {
        var files: [[FixtureResult]] = []
        for result in results {
            if files.last?[0].fixture.file == result.fixture.file {
                files[files.count - 1].append(result)
            } else {
                files.append([result])
            }
        }
        let suites = files.map { results in
            let file = Self.escaped(results[0].fixture.file)
            return
                "  <testsuite name=\"\(file)\" \(Self.counts(results))>\n\(results.map(Self.testCase).joined())  </testsuite>\n"
        }
        return
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"coffer fixtures\" \(Self.counts(results))>\n\(suites.joined())</testsuites>\n"
    }

    private static func testCase(_ result: FixtureResult) -> String {
        let (fixture, file) = (result.fixture, escaped(result.fixture.file))
        let opening =
            "    <testcase name=\"\(escaped(fixture.name))\" classname=\"\(file)\" file=\"\(file)\" line=\"\(fixture.line)\" time=\"\(seconds(result.duration))\""
        guard let failure = result.failure else { return opening + "/>\n" }
        return opening
            + "><failure type=\"\(failure.code)\" message=\"\(escaped(failure.message))\">\(escaped(failure.description))</failure></testcase>\n"
    }

    private static func counts(_ results: [FixtureResult]) -> String {
        let time = seconds(results.reduce(.zero) { $0 + $1.duration })
        return
            "tests=\"\(results.count)\" failures=\"\(FixtureReport(results).failedCount)\" errors=\"0\" time=\"\(time)\""
    }

    private static func seconds(_ duration: Duration) -> String {
        Units.format(UInt256(UInt64(duration / .microseconds(1))), decimals: 6)
    }

    /// XML cannot hold most control characters, U+FFFE or U+FFFF, even as character references.
    private static func escaped(_ text: String) -> String {
        text.printable.unicodeScalars.reduce(into: "") { result, scalar in
            switch scalar {
            case "&", "<", ">", "\"", "'": result += "&#\(scalar.value);"
            case "\u{FFFE}", "\u{FFFF}": result += "\u{FFFD}"
            default: result.unicodeScalars.append(scalar)
            }
        }
    }
}
