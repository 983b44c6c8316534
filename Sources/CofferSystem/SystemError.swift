import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension CofferError {
    /// A system call's failure, worded as "cannot `action`: reason".
    package static func system(_ action: String, _ number: Int32 = errno) -> CofferError {
        let (code, hint): (Code, String) =
            switch number {
            case ENOENT, ENOTDIR: (.notFound, "check the path")
            case EEXIST: (.exists, "choose another path: Coffer does not overwrite files")
            case EISDIR: (.badInput, "name a file, not a folder")
            case EACCES, EPERM: (.failed, "check the owner and mode of the file and of its folder")
            case EROFS: (.failed, "use a file system that can be written")
            case ENOSPC, EDQUOT, EFBIG: (.failed, "free some space, then run the command again")
            case EMFILE, ENFILE: (.failed, "raise the limit on open files (ulimit -n)")
            default: (.failed, "check the device and the system's log, then try again")
            }
        return CofferError(code, "cannot \(action): \(String(cString: strerror(number)))", hint: hint)
    }
}

/// Makes a system call that returns -1 on failure, and repeats it if a signal interrupts it.
@discardableResult
package func systemCall<Status: FixedWidthInteger>(_ action: @autoclosure () -> String, _ call: () -> Status) throws
    -> Status
{
    while true {
        let status = call()
        if status != -1 { return status }
        let number = errno
        if number != EINTR { throw CofferError.system(action(), number) }
    }
}

/// The value of an environment variable, unless it is unset or empty.
package func environmentValue(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
}
