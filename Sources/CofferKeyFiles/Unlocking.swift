import CofferEncoding
import CofferSecrets

/// Tries a password as it was typed, and then in each Unicode normal form that differs: some wallets normalize a
/// password and some do not. Without a password it tries the empty one. `attempt` returns nil for a wrong one.
func unlock<Value>(_ subject: String, with password: SecretBytes?, _ attempt: (SecretBytes) throws -> Value?) throws
    -> Value
{
    let typed = try password ?? SecretBytes(copying: [])
    if let value = try attempt(typed) { return value }
    var tried = [typed]
    for form in [SecretBytes.NormalForm.nfkc, .nfc, .nfkd] {
        guard let normal = try typed.normalized(form), !tried.contains(where: normal.equals) else { continue }
        if let value = try attempt(normal) { return value }
        tried.append(normal)
    }
    guard password != nil else {
        throw CofferError(
            .badInput, "\(subject) is encrypted, and no password was given", advice: "\(.givePassword)")
    }
    let hasPadding = typed.withBytes { $0.trimmed.count != $0.count }
    throw CofferError(
        .badInput, "the password is wrong, or \(subject) is damaged",
        hint: hasPadding
            ? "the password begins or ends with white space, which counts: only one final line end is dropped"
            : "check the password, and that it is the one for this file")
}

extension CofferError {
    /// The error for a password that was given for a file that is not encrypted. If the password were ignored, its
    /// owner would believe that it protects or changes the key.
    static func unexpectedPassword(for format: String) -> CofferError {
        CofferError(
            .badInput, "a password was given, but \(format) has none",
            hint: "leave out the password, or check that this is the right file")
    }
}
