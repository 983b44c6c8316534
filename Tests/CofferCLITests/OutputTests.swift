import CofferEncoding
import CofferSystem
import CofferTestSupport
import Testing

@testable import CofferCLI

private let refusal = CofferError(.refused, "no \u{1B}[2Jway", hint: "ask\nagain")

@Suite struct OutputTests {
    @Test(arguments: zip(CofferError.Code.allCases, [1, 2, 3, 4, 5, 6, 6, 7, 6] as [Int32]))
    func `each kind of error has its exit code`(code: CofferError.Code, exit: Int32) {
        #expect(Transcript { _ in throw CofferError(code, "it failed", hint: "mend it") }.code == exit)
    }

    @Test func `a command that fails prints no result, and an error that cannot steer the terminal`() throws {
        let body: @Sendable (Invocation) throws -> Void = { call in
            call.output.print("half", json: "half")
            call.output.warn("careful")
            throw refusal
        }
        let plain = Transcript(body: body)
        #expect(plain.results == "")
        #expect(
            plain.remarks == "coffer: warning: careful\ncoffer: error: no \\u{1b}[2Jway\ncoffer: hint: ask\\nagain\n")
        #expect(try JSON(parsing: Transcript(["--json"], body: body).remarks) == refusal.json)
    }

    @Test func `a report that was flushed stands when the command fails`() {
        let run = Transcript { call in
            call.output.print(line: "1 failed")
            try call.output.flush()
            throw refusal
        }
        #expect(run.code == 4 && run.results == "1 failed\n")
    }

    @Test(arguments: [("", ""), ("f", "Zg=="), ("fo", "Zm8="), ("foobar", "Zm9vYmFy")])
    func `bytes are given in Base64 under --json`(text: String, base64: String) {
        let run = Transcript(["--json"]) { $0.output.print(bytes: Array(text.utf8), named: "data") }
        #expect(run.results == "{\"data\":\"\(base64)\"}\n")
    }

    @Test func `input is the named file, or else standard input, within its limit`() throws {
        let folder = try TemporaryFolder()
        try AtomicFile.create(folder["in"]) { try $0.write(Array("file".utf8)) }
        let copy: @Sendable (Invocation) throws -> Void = { $0.output.write(try $0.input().readAll(limit: .keyFile)) }
        #expect(Transcript([folder["in"]], input: "piped", body: copy).results == "file")
        #expect(Transcript(["-"], input: "piped", body: copy).results == "piped")
        #expect(Transcript(input: "piped", body: copy).results == "piped")
        #expect(Transcript([folder["absent"]], body: copy).code == 6)
        #expect(Transcript([folder.path], body: copy).code == 3)
        #expect(Transcript(input: String(repeating: "x", count: SizeLimit.keyFile.bytes + 1), body: copy).code == 3)
    }

    @Test func `a table is aligned and printable`() {
        let run = Transcript { call in
            try call.output.list(["NAME", "STATE"]) { table in
                try table.add(["a", "active"], json: .null)
                try table.add(["long\tname", ""], json: .null)
            }
        }
        #expect(run.results == "NAME        STATE\na           active\nlong\\tname\n")
    }

    @Test(arguments: [0, 1, 1000, 30_000])
    func `a listing of any length is one table or one JSON array`(count: Int) throws {
        let body: @Sendable (Invocation) throws -> Void = { call in
            try call.output.list(["N"]) { for n in 0..<count { try $0.add(["\(n)"], json: .integer(n)) } }
        }
        let lines = (count == 0 ? [] : ["N"]) + (0..<count).map(String.init)
        #expect(Transcript(body: body).results == lines.map { $0 + "\n" }.joined())
        #expect(try JSON(parsing: Transcript(["--json"], body: body).results) == .array((0..<count).map(JSON.integer)))
    }

    @Test(arguments: [10, 30_000])
    func `a listing that fails never passes for a whole one`(count: Int) {
        let run = Transcript(["--json"]) { call in
            try call.output.list { listing in
                for n in 0..<count { try listing.add([], json: .integer(n)) }
                throw refusal
            }
        }
        #expect(run.results.isEmpty == (count == 10))
        #expect(failure { try JSON(parsing: run.results) } != nil)
    }

    @Test func `progress and colour are for a terminal alone, and the bar makes way for an error`() {
        let body: @Sendable (Invocation) throws -> Void = { call in
            call.output.progress("Working")(1, 4)
            throw CofferError(.failed, "stopped", hint: "go on")
        }
        #expect(Transcript(body: body).remarks == "coffer: error: stopped\ncoffer: hint: go on\n")
        let shown = Transcript(isTerminal: true, body: body).remarks
        #expect(shown.contains("Working [######                  ] 1/4\r\u{1B}[Kcoffer: \u{1B}[1;31merror:"))
    }

    @Test func `a command run in process returns its result or throws its error`() throws {
        #expect(try Sample.table.capture(["visit", "a", "--json"]) == Array("[\"PATH=a\"]\n".utf8))
        #expect(failure { try Sample.table.capture(["visit"]) }?.code == .usage)
    }
}
