internal import CScrub
import CofferEncoding

/// How many bytes of stack, below the current frame, to wipe after work on a secret.
package enum StackDepth: Int, Sendable {
    /// Enough for libsecp256k1 and OpenSSL's arithmetic, with room for a signal's frame.
    case shallow = 16384
    /// For key derivation, parsers and device libraries, which keep large structures on the stack.
    case deep = 196_608
}

/// Runs `body`, and then wipes the registers and the stack that it used, whether it returns or throws.
///
/// Zeroing our own buffers is not enough. libsecp256k1 leaves keys and nonces on the stack when it returns, and
/// `memmove` leaves what it copied in vector registers.
@inline(__always)
package func scrubbing<Value>(_ depth: StackDepth = .shallow, _ body: () throws -> Value) rethrows -> Value {
    defer { coffer_scrub(depth.rawValue) }
    return try inFrameOfItsOwn(body)
}

/// This function is never inlined, so that the body's local variables lie in the part of the stack that is wiped.
@inline(never)
private func inFrameOfItsOwn<Value>(_ body: () throws -> Value) rethrows -> Value {
    try body()
}

/// Zeroes a buffer that some library filled with a secret.
package func wipe(_ buffer: UnsafeMutableRawBufferPointer) {
    coffer_wipe(buffer.baseAddress, buffer.count)
}

/// Keeps a crash from showing secrets: no core dumps, no debugger of the same user, and no Swift backtraces, which
/// print registers and memory.
///
/// The `coffer` command always does this. It affects the whole process, so a program that uses the library opts in.
public func hardenProcess() throws {
    guard coffer_harden_process() else {
        throw CofferError(.failed, "cannot turn off core dumps", hint: "allow prctl and setrlimit in the sandbox")
    }
}
