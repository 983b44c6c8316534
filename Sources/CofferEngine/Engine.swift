import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSystem
import CofferVault

/// Takes every request along the same way, whether it comes from the library, the command or the service.
package final class Engine: RequestEngine {
    let vault: Vault
    let authenticator: Authenticator
    package let limits: Limits
    let outbox: Outbox
    let lists: AddressLists

    package init(_ vault: Vault) {
        self.vault = vault
        authenticator = Authenticator(
            records: vault.records, journal: vault.journal, uses: ClientUses(in: vault.records))
        limits = Limits(journal: vault.journal)
        vault.journal.fold(into: OpenRequests())
        outbox = Outbox(vault)
        lists = AddressLists(in: vault.records)
        vault.journal.fold(into: Activity())
        vault.keeper.carry { [limits] in try limits.carriedSpending(under: $0) }
    }

    package var warnings: [Finding] { vault.warnings }
    package var signsInProcess: Bool { vault.unwrapsInProcess }

    package func authenticate(_ credentials: Credentials, requestID: String?) throws -> Principal? {
        try authenticator.principal(provenBy: credentials, requestID: requestID)
    }

    package func lastIdentity(of credentials: Credentials) -> Principal.Identity? {
        authenticator.lastIdentity(of: credentials)
    }

    package func meteringRefusals(while body: () throws -> Void) throws {
        try vault.journal.meterRefusals()
        defer { vault.journal.refusals.stop() }
        try body()
    }

    package func perform<Asked: Request>(_ request: Asked, as principal: Principal) throws -> Asked.Output {
        try RequestContext(self, for: principal).perform(request)
    }

    package func forEach<Asked: ListingRequest>(
        of request: Asked, as principal: Principal, _ body: (Asked.Element) throws -> Void
    ) throws {
        let context = RequestContext(self, for: principal)
        try context.journallingRefusal { try request.forEach(in: context, body) }
    }

    @specialized(where Asked == EthereumRequest<EthereumTransaction>)
    package func submit<Asked: SigningRequest>(
        _ request: Asked, as principal: Principal,
        completion: @escaping @Sendable (Result<Asked.Output, any Error>) -> Void
    ) {
        begin(as: principal, failing: completion) { context in
            try SigningRun(request, in: context).commit { completion($0.map(request.output)) }
        }
    }

    @specialized(where Payload == EthereumTransaction)
    package func submit<Payload>(
        _ request: Idempotent<EthereumRequest<Payload>>, as principal: Principal,
        completion: @escaping @Sendable (Result<Recorded<Payload.Signed>?, any Error>) -> Void
    ) {
        begin(as: principal, failing: completion) { try request.submit(in: $0, completion: completion) }
    }

    /// As `RequestContext.journallingRefusal`, but this thread does not wait for a refusal's entry.
    private func begin<Output>(
        as principal: Principal, failing completion: @escaping @Sendable (Result<Output, any Error>) -> Void,
        _ body: (RequestContext) throws -> Void
    ) {
        @Sendable func fail(_ error: any Error) { completion(.failure(error)) }
        let context = RequestContext(self, for: principal)
        // `authenticate` has just read it.
        context.hasReadManifest = true
        do {
            try body(context)
        } catch let refusal as JournalledRefusal {
            do { try vault.journal.refusals.admit(refusal) } catch { return fail(error) }
            vault.journal.append(AppendRequest([refusal.entry])) { result in
                if case .failure(let error) = result { fail(error) } else { fail(refusal.error) }
            }
        } catch {
            fail(error)
        }
    }

    /// Lends `body` a context that keeps the keys which it unwraps, and wipes them however `body` ends.
    package func withSession<Value>(
        for reference: String, as principal: Principal, _ body: (Key, RequestContext) throws -> Value
    ) throws -> Value {
        let context = RequestContext(self, for: principal, holdingKeys: .max)
        defer { context.signer.close() }
        let key = try context.journallingRefusal {
            try context.withSnapshot { snapshot in
                try RequestOperation(.sign).refusing(principal) {
                    try vault.catalog.record(of: reference, in: snapshot).key
                }
            }
        }
        context.hasReadManifest = true
        return try body(key, context)
    }

    package func check(_ component: Component) throws {
        switch component {
        case .keychain: _ = try vault.records.snapshot()
        case .enclave: try vault.checkEnclave()
        case .journal:
            try vault.journal.checkWritable()
            try limits.checkReadable(under: vault.records.lastSnapshot?.manifest.policy ?? .empty)
        }
    }

    package func sender(
        to node: any EthereumNode, chainID: UInt256, guards: EthereumGuards, options: EthereumSender.Options,
        report: @escaping @Sendable (CofferError?) -> Void
    ) throws -> EthereumSender {
        try EthereumSender(engine: self, node: node, chainID: chainID, guards: guards, options: options, report: report)
    }
}

extension RequestEngine {
    /// All the elements of a listing at once.
    package func list<Asked: ListingRequest>(_ request: Asked, as principal: Principal) throws -> [Asked.Element] {
        var elements: [Asked.Element] = []
        try forEach(of: request, as: principal) { elements.append($0) }
        return elements
    }
}
