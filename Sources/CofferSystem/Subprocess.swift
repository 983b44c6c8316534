import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Runs a program from the `PATH` on this process's terminal, and returns whether it succeeded. No shell is involved.
///
/// What it prints on standard output goes to standard error, so that it cannot mix with a command's result.
package func runProgram(_ name: String, _ arguments: [String]) throws -> Bool {
    let words: [UnsafeMutablePointer<CChar>?] = ([name] + arguments).map { strdup($0) }
    defer { for word in words { free(word) } }
    #if canImport(Glibc)
        var actions = posix_spawn_file_actions_t()
    #else
        var actions: posix_spawn_file_actions_t?
    #endif
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)
    var (child, status) = (pid_t(), Int32())
    let failure = posix_spawnp(&child, name, &actions, nil, words + [nil], environ)
    guard failure == 0 else {
        throw CofferError(
            .failed, "cannot run \(name): \(String(cString: strerror(failure)))",
            hint: "install it, and put it on the PATH")
    }
    try systemCall("wait for \(name)") { waitpid(child, &status, 0) }
    return status == 0
}

/// Lends `body` a new folder that only this user can enter, and then removes it with the named files.
package func withTemporaryFolder<Value>(holding names: [String], _ body: (String) throws -> Value) throws -> Value {
    let folder =
        (environmentValue("TMPDIR") ?? "/tmp") + "/coffer-" + String(UInt64.random(in: .min ... .max), radix: 16)
    try systemCall("make \(Path.quoted(folder))") { mkdir(folder, 0o700) }
    defer {
        for name in names { unlink("\(folder)/\(name)") }
        rmdir(folder)
    }
    return try body(folder)
}
