import Coffer
import CofferHTTP
import CofferService
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension Command {
    private static let listen: Parameter = .option("--listen", "HOST:PORT", "Where to listen; port 0 picks one")
        .required
    private static let chainID: Parameter = .option("--chain-id", "N", "Fill in this chain id, and refuse any other")
    private static let upstream: Parameter = .option("--upstream", "URL", "A node, to send through and pass calls to")
    private static let upstreamFile: Parameter = .option(
        "--upstream-file", "FILE", "The same, from a file: for a URL that holds a key")
    private static let tlsCertificate: Parameter = .option("--tls-cert", "PEM", "The server's certificate chain")
    private static let tlsKey: Parameter = .option("--tls-key", "PEM", "The key of that certificate")
    private static let clientCA: Parameter = .option(
        "--client-ca", "PEM", "Let in only connections with a certificate from this authority")
    private static let plainHTTP: Parameter = .flag("--allow-plain-http", "Serve without TLS off loopback")
    private static let publicURL: Parameter = .option(
        "--public-url", "URL", "Where people reach /console; passkeys are bound to it (default on loopback: localhost)")
    private static let timeout: Parameter = .option(
        "--timeout", "SECONDS",
        "How long a request may take to come, to be worked on, and to be fetched (default: 30 each)")
    private static let upstreamTimeout: Parameter = .option(
        "--upstream-timeout", "SECONDS", "How long the node may take over a call (default: 10)")
    private static let pollInterval: Parameter = .option(
        "--poll-interval", "SECONDS", "The pause between two looks at the sends that are not final (default: 2)")
    private static let confirmations: Parameter = .option(
        "--confirmations", "N", "How many blocks make a send final, its own included (default: 12)")
    private static let speedUpAfter: Parameter = .option(
        "--speed-up-after", "SECONDS", "Raise the fees of a send that has waited this long, which changes its hash")

    static let serve: Command = Command(
        "serve", summary: "Sign for clients over HTTP, as far as the policy allows",
        details: """
            It speaks Ethereum's JSON-RPC, Clef's and Web3Signer's protocols, and routes for PSBTs, keys and addresses;
            /openapi.json describes them. Once it is ready it prints `listening on URL`, and then logs a line of JSON
            for each request to standard error.

            Changes of keys, clients, policy and enclave key take effect by the next request. On SIGTERM it answers the
            requests that have begun, and exits. If its device or keyring is away when it starts, it exits 1, and not 5.
            """,
        parameters: [
            listen, chainID, upstream, upstreamFile, tlsCertificate, tlsKey, clientCA, plainHTTP, publicURL, timeout,
            upstreamTimeout, pollInterval, confirmations, speedUpAfter,
        ],
        exclusive: [[upstream, upstreamFile], [tlsCertificate, plainHTTP]],
        example: "coffer serve --listen 127.0.0.1:8545 --chain-id 1"
    ) { call in
        try CofferService.serve(serviceOptions(call)) {
            let wallet = try walletToServe(call)
            try wallet.vault.requireNoRecoveryFileInFolder()
            wallet.vault.keeper.followService()
            return wallet.engine
        } listening: { url, origin in
            // Without the note an invitation's link lacks its beginning, which is no reason not to serve.
            if let origin { try? call.wallet().vault.records.directory.noteConsoleOrigin(origin) }
            call.output.print("listening on \(url)", json: ["url": .string(url)])
            try call.output.flush()
        }
    }

    /// A supervisor must not restart the service after exit 5, since each wrong passphrase brings a device closer to
    /// locking. It should do so when the device is only away, so that case exits 1.
    private static func walletToServe(_ call: Invocation) throws -> Wallet {
        do {
            return try call.wallet()
        } catch let error as CofferError where error.isAway {
            throw CofferError(.failed, cause: error.cause, advice: error.advice)
        }
    }

    private static func serviceOptions(_ call: Invocation) throws -> ServiceOptions {
        let address = try locating(listen.name) { try ListenAddress(parsing: call.value(listen)) }
        var options = ServiceOptions(address: address, version: Version.number, wording: Remedy.command)
        if [tlsCertificate, tlsKey, clientCA].contains(where: call.has) {
            options.tls = try TLSFiles(
                certificate: call.value(tlsCertificate), key: call.value(tlsKey), clientAuthorities: call[clientCA])
        }
        options.allowsPlainHTTP = call.has(plainHTTP)
        options.publicOrigin = try call[publicURL].map { url in
            try locating(publicURL.name) { try WebOrigin(parsing: url) }
        }
        options.chainID = try call[chainID].map { text in
            guard let number = UInt256(text), number != .zero else {
                throw call.command.misuse("--chain-id cannot be \(text.quoted)", hint: "give a whole number from 1 up")
            }
            return number
        }
        options.upstream =
            try call[upstream]
            ?? call.parsed(upstreamFile) { path in
                String(decoding: try SavedText.utf8(File(path: path).readAll(limit: .keyFile)), as: UTF8.self).trimmed
            }
        if let seconds = try call.integer(timeout, in: 1...3600) { options.timeout = .seconds(seconds) }
        if let seconds = try call.integer(upstreamTimeout, in: 1...3600) { options.upstreamTimeout = .seconds(seconds) }
        if options.upstream == nil, let stray = [pollInterval, confirmations, speedUpAfter].first(where: call.has) {
            throw call.command.misuse("\(stray.name) has no use without a node", hint: "give --upstream too")
        }
        if let pause = try seconds(pollInterval, of: call) { options.sending.pollInterval = pause }
        if let count = try call.integer(confirmations, in: 1...100_000) { options.sending.confirmations = count }
        options.sending.speedUpAfter = try seconds(speedUpAfter, of: call)
        return options
    }

    private static func seconds(_ parameter: Parameter, of call: Invocation) throws -> Duration? {
        try call[parameter].map { text in
            guard let seconds = Double(text), (0.01...86_400).contains(seconds) else {
                throw call.command.misuse(
                    "\(parameter.name) cannot be \(text.quoted)", hint: "give a number of seconds from 0.01 to 86400")
            }
            return .seconds(seconds)
        }
    }
}
