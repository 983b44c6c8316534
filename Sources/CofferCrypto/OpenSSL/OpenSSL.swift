internal import COpenSSL
import CofferEncoding

extension CofferError {
    /// The error for an OpenSSL call that failed although its input was valid. Making it clears OpenSSL's error queue
    /// for this thread.
    package static func openSSL(_ action: String) -> CofferError {
        let reason = ERR_reason_error_string(ERR_peek_last_error()).map { ": " + String(cString: $0) } ?? ""
        ERR_clear_error()
        return CofferError(
            .failed, "OpenSSL cannot \(action)\(reason)", hint: "check free memory and OpenSSL's configuration")
    }
}
