import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A lock between processes that, unlike `FileLock`, gives up on a holder that is stuck.
struct Gate: Sendable {
    private let path: String
    private let store: String

    /// The file is made when it is first locked, and stays empty.
    init(path: String, guarding store: String) {
        self.path = path
        self.store = store
    }

    func passing<Value>(by deadline: Deadline, _ body: () throws -> Value) throws -> Value {
        let file = try File(path: path, flags: O_RDONLY | O_CREAT)
        while flock(file.descriptor, LOCK_EX | LOCK_NB) != 0 {
            let number = errno
            guard number == EWOULDBLOCK || number == EINTR else {
                throw CofferError.system("lock \(file.name)", number)
            }
            guard deadline.pause() else { throw CofferError.busy(store) }
        }
        defer { flock(file.descriptor, LOCK_UN) }
        return try body()
    }
}
