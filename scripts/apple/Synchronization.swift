// The toolchain's own module needs glibc, so the part that Coffer uses is declared here.

public struct AtomicLoadOrdering {
    public static var relaxed: Self { fatalError() }
}

public struct AtomicStoreOrdering {
    public static var relaxed: Self { fatalError() }
}

public struct Atomic<Value>: ~Copyable, Sendable {
    public init(_ value: Value) {}
    public func load(ordering: AtomicLoadOrdering) -> Value { fatalError() }
    public func store(_ value: Value, ordering: AtomicStoreOrdering) {}
}
