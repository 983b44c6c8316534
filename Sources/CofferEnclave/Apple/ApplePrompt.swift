#if canImport(LocalAuthentication)
    public import LocalAuthentication
#endif

/// How the Secure Enclave asks for the user. `AppleEnclave` uses the context from one thread at a time.
struct ApplePrompt: @unchecked Sendable {
    /// What the prompt tells the user.
    var reason: String?

    #if canImport(LocalAuthentication)
        /// The program's own context, which takes the place of Coffer's.
        var context: LAContext?
    #endif
}

#if canImport(LocalAuthentication)
    extension Passphrase {
        /// Like `absent`, but the Secure Enclave uses the program's own context, so a user whom that context has
        /// authenticated sees no second prompt.
        ///
        /// Coffer changes nothing in the context, and puts no time limit on it. Invalidate it to end the approval: the
        /// wallet then throws `locked` until it is opened with another.
        public static func prompt(context: LAContext) -> Passphrase {
            var passphrase = absent
            passphrase.applePrompt.context = context
            return passphrase
        }
    }
#endif
