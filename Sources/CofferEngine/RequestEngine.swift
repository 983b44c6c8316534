import CofferEncoding
import CofferEthereum
import CofferRecords
import CofferSystem

/// All that the service may do with a wallet: requests in, results out. Nothing here gives it a key or a store.
package protocol RequestEngine: Sendable {
    /// What was found unsafe in the store's settings.
    var warnings: [Finding] { get }
    /// Whether signing needs only the processor: it waits for no device, keyring or database server.
    var signsInProcess: Bool { get }

    /// Who the credentials prove, by the manifest as it is now; nil for nobody. An error means that it cannot be told.
    func authenticate(_ credentials: Credentials, requestID: String?) throws -> Principal?

    /// Whom the credentials proved when the manifest was last read. It waits for no store.
    func lastIdentity(of credentials: Credentials) -> Principal.Identity?

    /// While `body` runs, a principal's refusals past a rate are only counted, and their errors are throttled.
    func meteringRefusals(while body: () throws -> Void) throws

    /// Carries a request out. Its result, or its refusal, is in the journal before this returns.
    func perform<Asked: Request>(_ request: Asked, as principal: Principal) throws -> Asked.Output

    /// Hands over the elements of a listing, in bounded memory.
    func forEach<Asked: ListingRequest>(
        of request: Asked, as principal: Principal, _ body: (Asked.Element) throws -> Void) throws

    /// Signs on this thread, and returns without waiting for the commit, so that many requests can share one.
    ///
    /// `principal` must come from `authenticate`, whose reading of the manifest this request uses. `completion` gets the
    /// result once it is durable. It usually runs on the journal's thread, so it must not wait for anything.
    func submit<Asked: SigningRequest>(
        _ request: Asked, as principal: Principal,
        completion: @escaping @Sendable (Result<Asked.Output, any Error>) -> Void)

    /// As `submit(_:as:completion:)`, under an idempotency key. If the key has been used, `completion` gets nil, and
    /// the caller must `perform` the request on a thread that may wait.
    func submit<Payload>(
        _ request: Idempotent<EthereumRequest<Payload>>, as principal: Principal,
        completion: @escaping @Sendable (Result<Recorded<Payload.Signed>?, any Error>) -> Void)

    /// Uses a component as a request would, and throws what a request would meet. No key is unwrapped.
    func check(_ component: Component) throws

    /// Sends transactions through a node, and follows the outbox there. `report` is told what keeps it from that, and
    /// gets nil once nothing does.
    func sender(
        to node: any EthereumNode, chainID: UInt256, guards: EthereumGuards, options: EthereumSender.Options,
        report: @escaping @Sendable (CofferError?) -> Void
    ) throws -> EthereumSender
}

/// What must work for a request to be signed.
package enum Component: String, Sendable, CaseIterable {
    case keychain, journal, enclave
}
