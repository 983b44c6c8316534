import CofferEncoding
import CofferHTTP
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// JSON Lines, written by a thread of their own, so that a reader that stalls stops no request.
final class Log: Sendable {
    /// Past this many unwritten lines, new ones are dropped and counted.
    private static let maxQueuedLines: Int = 16384
    /// Lines gather for this long, and share a system call.
    private static let pauseMicroseconds: UInt32 = 20_000

    private enum Line {
        case request(RequestOutcome, Exchange.Notes?, id: String?, method: String?)
        case event(String, JSON)
    }

    private struct State {
        var lines: [(time: Int, line: Line)] = []
        var isWriting: Bool = false
        var dropped: Int = 0
    }

    let wording: Phrase.Wording
    private let file: File
    private let state: Lock<State> = Lock(State())

    init(to file: File, wording: @escaping Phrase.Wording) throws {
        self.file = file
        self.wording = wording
        try startThread(named: "coffer.log") { while true { self.writeWaiting() } }
    }

    var droppedLines: Int { state.withLock { $0.dropped } }

    func request(_ outcome: RequestOutcome, notes: Exchange.Notes?) {
        var plain = outcome
        let exchange = plain.exchange.take()
        add(.request(plain, notes, id: exchange?.id, method: exchange?.head.method))
    }

    /// `details` is an object.
    func event(_ name: String, _ details: JSON = [:]) {
        add(.event(name, details))
    }

    /// Waits up to one second for the queued lines to be written.
    func flush() {
        for _ in 0..<200 where state.withLock({ $0.isWriting }) { usleep(5000) }
    }

    private func add(_ line: Line) {
        let wasWriting = state.withLock { state in
            if state.lines.count < Self.maxQueuedLines {
                state.lines.append((WallClock.milliseconds, line))
            } else {
                state.dropped += 1
            }
            defer { state.isWriting = true }
            return state.isWriting
        }
        if !wasWriting { state.wakeOne() }
    }

    private func writeWaiting() {
        let lines = state.wait { state -> [(time: Int, line: Line)]? in
            state.isWriting = !state.lines.isEmpty
            defer { state.lines = [] }
            return state.isWriting ? state.lines : nil
        }
        var (bytes, stamp) = ([UInt8](), (time: 0, text: JSON.null))
        for (time, line) in lines {
            if time != stamp.time { stamp = (time, .string(WallClock.timestamp(time))) }
            json(of: line, at: stamp.text).write(to: &bytes)
            bytes.append(0x0A)
        }
        if (try? file.write(bytes)) == nil { state.withLock { $0.dropped += lines.count } }
        usleep(Self.pauseMicroseconds)
    }

    /// A request's path and headers are left out: a token could be in either.
    private func json(of line: Line, at time: JSON) -> JSON {
        switch line {
        case .event(let name, let details):
            guard case .object(let members) = details else { return details }
            return .object([JSON.Member("time", time), JSON.Member("event", .string(name))] + members)
        case .request(let outcome, let notes, let id, let method):
            return .members([
                "time": time, "event": "request", "requestId": id.map(JSON.string), "peer": .string(outcome.peer),
                "client": notes?.client.map(JSON.string), "user": notes?.user.map(JSON.string),
                "method": method.map { .string(String($0.prefix(16))) },
                "route": notes?.route.map(JSON.string), "rpc": notes?.method.map(JSON.string),
                "calls": notes?.calls.map(JSON.integer), "status": .integer(outcome.status),
                "microseconds": .integer(outcome.duration.wholeMicroseconds),
                "error": outcome.error.map { .string($0.code.rawValue) },
                "message": outcome.error.map { .string(String($0.cause.text(wording).prefix(500))) },
            ])
        }
    }
}
