import Coffer
import CofferService
import CofferSystem

extension Parameter {
    /// The options of a command that can call a running service in place of opening the wallet.
    static let remote: [Parameter] = [url, tokenFile, authorityFile, ownCertificate]

    fileprivate static let url: Parameter = .option(
        "--url", "URL", "Ask the service there, with no wallet or passphrase (default: $COFFER_URL)")
    fileprivate static let tokenFile: Parameter = .option(
        "--token-file", "FILE", "A file that holds your user's token (default: $COFFER_TOKEN_FILE)")
    fileprivate static let authorityFile: Parameter = .option(
        "--ca-file", "PEM", "The authority of the service's certificate (default: $SSL_CERT_FILE, else the system's)")
    fileprivate static let ownCertificate: Parameter = .option(
        "--client-cert", "PEM", "Your certificate and its key, for a service that has --client-ca")
}

// A command asks the same request of the wallet or of a service, and prints from the JSON that either gives.
extension Invocation {
    /// The service that the command line or the environment names; nil to use the wallet. --wallet overrides $COFFER_URL.
    func service() throws -> RemoteService? {
        if let knownService { return knownService }
        guard !has(.url) || !has(.wallet) else {
            throw command.misuse("--url and --wallet cannot be used together", hint: "give one of them")
        }
        guard let url = self[.url] ?? (has(.wallet) || lentWallet != nil ? nil : environmentValue("COFFER_URL")) else {
            if let stray = Parameter.remote.first(where: has) { throw command.misuse("\(stray.name) needs --url") }
            return nil
        }
        var certificates = RemoteService.Certificates()
        certificates.authorities = self[.authorityFile] ?? environmentValue("SSL_CERT_FILE")
        certificates.own = self[.ownCertificate]
        knownService = try RemoteService(url: url, token: token(), certificates: certificates)
        return knownService
    }

    /// The answer to a request, from the wallet or else from the service by `call`.
    func answer(to request: some Request<JSON>, or call: (RemoteService) throws -> JSON) throws -> JSON {
        try service().map(call) ?? wallet().engine.perform(request, as: .operator)
    }

    func change(_ action: JSONChange.Action, _ terms: JSON = [:]) throws -> JSON {
        let change = JSONChange(action, terms)
        return try answer(to: change) { try $0.post("/v1/changes", change.json) }
    }

    private func token() throws -> String {
        guard let path = self[.tokenFile] ?? environmentValue("COFFER_TOKEN_FILE") else {
            throw command.misuse(
                "a service needs your user's token", hint: "give --token-file, or set COFFER_TOKEN_FILE")
        }
        guard !path.hasPrefix("coffer_") || (try? Path.status(of: path)) != nil else {
            throw command.misuse("--token-file names no file", hint: "put the token in a file, and give its path")
        }
        // Only a token is ever sent, so that a wrong file, such as a private key, does not leave this machine.
        let token = try SavedText.string(File(path: path).readAll(limit: .keyFile)).trimmed
        guard token.hasPrefix("coffer_"), Hex.decode(String(token.dropFirst("coffer_".count)))?.count == 32 else {
            throw CofferError(
                .badInput, "\(Path.quoted(path)) does not hold a token",
                hint: "put in it the one line that `coffer user add` printed")
        }
        return token
    }
}

extension JSON {
    /// A member as a cell of a table: its text, its digits, or a dash if it has no value.
    func cell(_ name: String) -> String {
        guard let value = self[name], value != .null else { return "-" }
        return value.string ?? value.description
    }
}

extension Output {
    /// Prints an array as a table, or under --json as it is. Returns the number of its elements.
    @discardableResult
    func list(_ headings: [String], of array: JSON, cells: (JSON) throws -> [String]) throws -> Int {
        try list(headings) { listing in
            for json in array.array ?? [] { try listing.add(cells(json), json: json) }
        }
    }

    func print(token answer: JSON) {
        print(answer.cell("token").printable, json: answer)
        if results.isTerminal { remark("save the token now: it cannot be shown again") }
    }
}
