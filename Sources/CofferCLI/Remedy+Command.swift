import CofferEncoding

extension Remedy {
    /// Words a remedy of the library as the command or flag that carries it out.
    @Sendable
    static func command(_ remedy: Remedy, _ subject: String) -> String {
        switch remedy {
        // The wallet and its machines.
        case .recover: "run `coffer recover`"

        // Keys.
        case .enableKey: "run `coffer key enable \(subject)`"
        case .listKeys: "run `coffer key list`"

        // Clients, the policy and the journal.
        case .listClients: "run `coffer client list`"
        }
    }
}
