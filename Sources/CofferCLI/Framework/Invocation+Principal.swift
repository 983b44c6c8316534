import Coffer

extension Parameter {
    static let signingClient: Parameter = .option(
        "--client", "NAME", "Sign under this client's rules, and charge its limits")
    static let subject: Parameter = .option(
        "--subject", "ID", "Whom the client's request is for, for a limit by subject")

    /// The options of every command that signs.
    static let principal: [Parameter] = [signingClient, subject]
}

extension Invocation {
    /// The client that `--client` names, or else the operator.
    func principal() throws -> Principal {
        guard let name = self[.signingClient] else {
            guard !has(.subject) else { throw command.misuse("--subject needs --client") }
            return .operator
        }
        return try parsed(.subject, by: Principal.client(name).on(behalfOf:)) ?? .client(name)
    }
}
