import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Work spread over the machine's cores.
@usableFromInline
package enum Parallel {
    /// At most 32, since each thread's secrets count against the limit on locked memory.
    package static let cores: Int = min(32, max(1, allowedCores() ?? sysconf(Int32(_SC_NPROCESSORS_ONLN))))

    /// Cuts `0..<count` into ranges of at most `size`, runs `work` on them at once, and joins the results in order.
    ///
    /// After a failure no later range is begun, and the error of the earliest range that failed is thrown.
    @inlinable
    package static func flatMap<Element: Sendable>(
        count: Int, size: Int, _ work: @Sendable (Range<Int>) throws -> [Element]
    ) throws -> [Element] {
        guard count > size else { return try work(0..<count) }
        let parts = try results(count: count, size: size, work)
        var joined: [Element] = []
        joined.reserveCapacity(parts.reduce(0) { $0 + $1.count })
        for part in parts { joined += part }
        return joined
    }

    @usableFromInline
    static func results<Part: Sendable>(count: Int, size: Int, _ work: @Sendable (Range<Int>) throws -> Part) throws
        -> [Part]
    {
        let parts = (count + size - 1) / size
        let results = Lock<[Result<Part, any Error>?]>(Array(repeating: nil, count: parts))
        let firstFailure = Lock(parts)
        share(parts) { part in
            guard firstFailure.withLock({ part < $0 }) else { return }
            let result = Result { try work(part * size..<min(count, (part + 1) * size)) }
            if case .failure = result { firstFailure.withLock { $0 = min($0, part) } }
            results.withLock { $0[part] = result }
        }
        return try results.withLock { try $0.compactMap { try $0?.get() } }
    }

    /// Transforms the elements on all cores, `size` at a time, and keeps their order.
    @inlinable
    package static func map<Input: Sendable, Output: Sendable>(
        _ inputs: [Input], size: Int = 32, _ transform: @Sendable (Input) throws -> Output
    ) throws -> [Output] {
        try flatMap(count: inputs.count, size: size) { try inputs[$0].map(transform) }
    }

    /// How many threads may yet be started to help a caller.
    private static let spareCores: Lock<Int> = Lock(cores - 1)

    /// Does each part once: on the caller's thread, and on a thread for each core that no other caller has taken.
    private static func share(_ parts: Int, _ work: @Sendable (Int) -> Void) {
        let taken = spareCores.withLock { spare in
            defer { spare = max(0, spare - (parts - 1)) }
            return min(spare, parts - 1)
        }
        defer { spareCores.withLock { $0 += taken } }
        let remaining = Lock((0..<parts).makeIterator())
        withoutActuallyEscaping(work) { work in
            let drain: @Sendable () -> Void = { [tenant = Tenant.current] in
                tenant.serve { while let part = remaining.withLock({ $0.next() }) { work(part) } }
            }
            // If the system has no thread to give, the caller does all the work.
            let helpers = (0..<taken).compactMap { _ in try? startThread(named: "coffer.helper", drain) }
            drain()
            for helper in helpers { helper.join() }
        }
    }

    /// Linux lists the cores that a process may use as a mask in hex.
    private static func allowedCores() -> Int? {
        let label = Array("Cpus_allowed:".utf8)
        guard let status = try? File(path: "/proc/self/status").readAll(limit: .keyFile),
            let line = status.split(separator: 0x0A).first(where: { $0.starts(with: label) })
        else { return nil }
        return line.dropFirst(label.count).reduce(0) {
            $0 + (Character(Unicode.Scalar($1)).hexDigitValue ?? 0).nonzeroBitCount
        }
    }
}
