import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

private typealias Arguments = UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>

private nonisolated(unsafe) var target: (any FuzzTarget)?

/// Hands the target that `FUZZ_TARGET` names to libFuzzer, with its seeds in `./corpus`. With none, it lists them.
@main
enum Fuzzer {
    static func main() throws {
        guard let chosen = fuzzTargets.first(where: { $0.name == environmentValue("FUZZ_TARGET") }) else {
            return print(fuzzTargets.map { $0.name }.joined(separator: " "))
        }
        // What the target keeps would pass for leaks, where an enum has put its case in a pointer's spare bits.
        ignoreLeaks()
        target = try chosen.init(folder: Path.absolute("."))
        watchLeaks()
        try Path.makeFolder("corpus")
        for (index, seed) in try (target?.seeds() ?? []).enumerated() {
            try File(path: "corpus/seed-\(index)", flags: O_WRONLY | O_CREAT | O_TRUNC).write(seed)
        }
        var (count, arguments) = (CommandLine.argc, CommandLine.unsafeArgv)
        exit(runLibFuzzer(&count, &arguments, testOneInput))
    }
}

// SwiftPM's `main` takes the place of libFuzzer's, which is this one call.
@_silgen_name("LLVMFuzzerRunDriver")
private func runLibFuzzer(
    _ count: UnsafeMutablePointer<Int32>, _ arguments: UnsafeMutablePointer<Arguments>,
    _ test: @convention(c) (UnsafePointer<UInt8>?, Int) -> Int32
) -> Int32

@_silgen_name("__lsan_disable") private func ignoreLeaks()
@_silgen_name("__lsan_enable") private func watchLeaks()

@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>?, _ count: Int) -> Int32 {
    do {
        _ = try target?.accepts(Array(UnsafeBufferPointer(start: start, count: count)))
        return 0
    } catch {
        try? File.standardError.write(Array("fault: \(error)\n".utf8))
        abort()
    }
}
