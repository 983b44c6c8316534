#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Whom work is done for, such as one client of the service. A `Quota` and a `FairQueue` keep tenants from crowding
/// each other out.
package struct Tenant: Hashable, Sendable {
    /// The program itself, and whoever has not proved who they are.
    package static let anonymous: Tenant = Tenant(id: 0)

    private static let key: pthread_key_t = {
        var key = pthread_key_t()
        pthread_key_create(&key, nil)
        return key
    }()

    private let id: Int

    private init(id: Int) {
        self.id = id
    }

    /// Equal names give the same tenant. Others differ, since hashes have 64 bits and a secret seed.
    package init(named name: some Hashable) {
        id = name.hashValue
    }

    /// The tenant that this thread works for. A pool's jobs and `Parallel`'s helpers inherit it.
    package static var current: Tenant { Tenant(id: Int(bitPattern: pthread_getspecific(key))) }

    /// Has this thread work for the tenant while `body` runs.
    package func serve<Value>(_ body: () throws -> Value) rethrows -> Value {
        let before = pthread_getspecific(Self.key)
        pthread_setspecific(Self.key, UnsafeRawPointer(bitPattern: id))
        defer { pthread_setspecific(Self.key, before) }
        return try body()
    }
}
