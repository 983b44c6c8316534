extension Wallet {
    /// A sender that pays through a node, and follows the wallet's sends on that node's chain for as long as it is kept.
    public func sender(
        to node: any EthereumNode, guards: EthereumGuards = EthereumGuards(),
        options: EthereumSender.Options = EthereumSender.Options()
    ) throws -> EthereumSender {
        try engine.sender(to: node, chainID: node.chainID(expecting: nil), guards: guards, options: options) { _ in }
    }

    /// What became of a request. To a client, the requests of others are `notFound`.
    public func request(_ id: String, as principal: Principal = .operator) throws -> RequestRecord {
        try engine.perform(RequestStatusRequest(id), as: principal)
    }

    /// Lets sends under idempotency keys go on, which are `InDoubt` after a restore or a loss of journal entries.
    ///
    /// The wallet has forgotten keys, so first make sure that no caller will retry a payment that was made before.
    public func resumeSends() throws { _ = try engine.perform(ResumeSendsRequest(), as: .operator) }

    /// Carries a request out, and under an idempotency key at most once.
    func perform<Asked: RepeatableRequest>(_ request: Asked, once key: String?, as principal: Principal) throws
        -> Asked.Output
    {
        try engine.perform(request, once: key.map(IdempotencyKey.init(_:)), as: principal).value
    }
}
