import CofferEncoding
import CofferSystem
import Dispatch

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

package let isCI = environmentValue("CI") != nil

/// Whether this program was built with AddressSanitizer or ThreadSanitizer.
package let isSanitized = ["__asan_init", "__tsan_init"].contains { (name: String) in
    dlsym(dlopen(nil, RTLD_LAZY), name) != nil
}

/// Work on a thread of its own.
package final class Background<Value: Sendable>: Sendable {
    private let result = Lock<Result<Value, any Error>?>(nil)

    package init(_ work: @escaping @Sendable () throws -> Value) {
        DispatchQueue(label: "test").async { [result] in
            let outcome = Result(catching: work)
            result.withLock { $0 = outcome }
            result.wakeAll()
        }
    }

    package func join() throws -> Value { try result.wait { $0 }.get() }
}

package func onThreads(_ count: Int, _ work: @escaping @Sendable (Int) throws -> Void) throws {
    let threads = (0..<count).map { index in Background { try work(index) } }
    for outcome in threads.map({ thread in Result { try thread.join() } }) { try outcome.get() }
}

/// Waits for something that another process does.
package func eventually(_ condition: () throws -> Bool) throws {
    let deadline = Deadline(after: .seconds(60))
    while try !condition() {
        guard deadline.remaining > .zero else {
            throw CofferError(.failed, "the condition never held", hint: "see the test")
        }
        usleep(10_000)
    }
}

/// Runs a program that must succeed, and returns what it printed.
@discardableResult
package func run(_ words: [String]) throws -> String {
    var ends: [Int32] = [0, 0]
    try systemCall("make a pipe") { pipe(&ends) }
    let reader = File(descriptor: ends[0], name: words[0], closes: true)
    // tpm2-tss opens its sockets without close-on-exec, and swtpm would wait for a child that held one to close it.
    let closing = #"for fd in /dev/fd/*; do ((${fd##*/} > 2)) && eval "exec ${fd##*/}>&-"; done; exec "$@""#
    var command = ["bash", "-c", "exec >&\(ends[1]); \(closing)", "run"] + words
    #if os(Linux)
        // A test's thread blocks most signals, and a server that inherited its mask could not be stopped.
        command = ["--default-signal"] + command
    #endif
    command = ["env"] + command
    let arguments = command.map { $0.withCString { strdup($0) } }
    defer { for argument in arguments { free(argument) } }
    var (child, status): (pid_t, Int32) = (0, 0)
    let failure = posix_spawn(&child, "/usr/bin/env", nil, nil, arguments + [nil], environ)
    close(ends[1])
    guard failure == 0 else { throw CofferError.system("run \(words[0])", failure) }
    let output = Result { try reader.readAll(limit: .json) }
    try systemCall("wait for \(words[0])") { waitpid(child, &status, 0) }
    guard status == 0 else { throw CofferError(.failed, "\(words) failed", hint: "see its output") }
    return String(decoding: try output.get(), as: UTF8.self).trimmed
}

package func isInstalled(_ program: String) -> Bool { (try? run(["sh", "-c", "command -v \(program)"])) != nil }

extension String {
    package func has(_ part: String) -> Bool { Array(utf8).has(Array(part.utf8)) }
}

extension [UInt8] {
    package func has(_ part: [UInt8]) -> Bool { offset(of: part) != nil }

    package func offset(of part: [UInt8]) -> Int? {
        withUnsafeBufferPointer { bytes in
            var position = 0
            while let start = bytes.baseAddress, count - position >= part.count,
                let hit = memchr(start + position, Int32(part[0]), count - position - part.count + 1)
            {
                position = UnsafeRawPointer(hit) - UnsafeRawPointer(start)
                if memcmp(hit, part, part.count) == 0 { return position }
                position += 1
            }
            return nil
        }
    }
}
