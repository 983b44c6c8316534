import CofferEncoding
import CofferEthereum

/// A way to an Ethereum node's JSON-RPC. Threads may use it at once.
package protocol EthereumNode: Sendable {
    /// The longest that `post` takes.
    var timeout: Duration { get }

    /// Its error is a `NodeFailure`.
    func post(_ request: JSON) throws -> JSON
}

/// Why a call of the node has no result.
package struct NodeFailure: Error {
    package let error: CofferError
    /// Whether the node may have acted on the call all the same.
    package let mayHaveArrived: Bool
    /// The node's own error object, if it gave one.
    package let answer: JSON?

    package init(_ error: CofferError, mayHaveArrived: Bool) {
        (self.error, self.mayHaveArrived, answer) = (error, mayHaveArrived, nil)
    }

    fileprivate init(answer: JSON) {
        let words = answer["message"]?.string.map { String($0.prefix(200)).printable } ?? "it gave no reason"
        (mayHaveArrived, self.answer) = (Self.isInconclusive(code: answer["code"], words: words), answer)
        error = CofferError(
            .failed, "the node \(mayHaveArrived ? "failed" : "refused"): \(words)", hint: "see the node's own error")
    }

    /// Whether an error tells of the node's own trouble, or of a gateway's, and so is no verdict on the call. Many put
    /// everything under -32000, so the words count too.
    private static func isInconclusive(code: JSON?, words: String) -> Bool {
        guard case .number(let digits)? = code, let code = Int(digits) else { return true }
        if [-32002, -32603, 408].contains(code) || (500..<600).contains(code) { return true }
        let signs: Set<Substring> = [
            "timeout", "timed", "deadline", "canceled", "cancelled", "internal", "unavailable", "connection", "gateway",
            "eof",
        ]
        return !signs.isDisjoint(with: words.lowercased().split { !$0.isLetter })
    }

    fileprivate static let garbled: NodeFailure = NodeFailure(
        CofferError(.failed, "the node's answer is not what JSON-RPC prescribes", hint: "check the node's URL"),
        mayHaveArrived: true)
}

extension EthereumNode {
    package func call(_ method: String, _ params: JSON = []) throws -> JSON {
        try call([(method, params)])[0].get()
    }

    /// Makes the calls in one request, and gives their results in the same order.
    package func call(_ calls: [(method: String, params: JSON)]) throws -> [Result<JSON, NodeFailure>] {
        let requests = calls.enumerated().map { index, call -> JSON in
            ["jsonrpc": "2.0", "id": .integer(index + 1), "method": .string(call.method), "params": call.params]
        }
        func result(of reply: JSON) -> Result<JSON, NodeFailure> {
            if case .object(let members) = reply["error"] { return .failure(NodeFailure(answer: .object(members))) }
            return reply["result"].map(Result.success) ?? .failure(.garbled)
        }
        guard calls.count > 1 else { return [result(of: try post(requests[0]))] }
        let answer = try post(.array(requests))
        // A node that takes no batches, or none so long, says so once.
        guard let replies = answer.array else {
            _ = try result(of: answer).get()
            throw NodeFailure.garbled
        }
        var results = calls.map { _ in Result<JSON, NodeFailure>.failure(.garbled) }
        for reply in replies {
            guard case .number(let digits) = reply["id"], let id = Int(digits), (1...calls.count).contains(id) else {
                continue
            }
            results[id - 1] = result(of: reply)
        }
        return results
    }

    /// The node's chain id, which must be the expected one if there is any.
    package func chainID(expecting expected: UInt256?) throws -> UInt256 {
        let actual: UInt256
        do { actual = try quantity(call("eth_chainId")) } catch let failure as NodeFailure { throw failure.error }
        guard actual == expected ?? actual, actual != .zero else {
            throw CofferError(
                .failed, "the node is on chain \(actual), not \(expected.map { "on chain \($0)" } ?? "on a real one")",
                advice: "\(.checkChain)")
        }
        return actual
    }

    /// How many transactions of an account the node has, mined or ready to be.
    func pendingCount(of account: EthereumAddress) throws -> UInt64 {
        let count = try quantity(call("eth_getTransactionCount", [.address(account), "pending"])).uint64
        guard let count, count < .max else { throw NodeFailure.garbled }
        return count
    }

    func has(transaction hash: String) throws -> Bool {
        try call("eth_getTransactionByHash", [.string(hash)]) != .null
    }

    fileprivate func quantity(_ json: JSON) throws -> UInt256 {
        guard let value = try? JSONField(json).quantity() else { throw NodeFailure.garbled }
        return value
    }
}

struct NodeFeeOracle: FeeOracle {
    let node: any EthereumNode

    func baseFee() throws -> UInt256? {
        let fee = try node.call("eth_getBlockByNumber", ["latest", false])["baseFeePerGas"] ?? .null
        return fee == .null ? nil : try node.quantity(fee)
    }

    /// Not every node has the method. Its gas price is then the base fee and a tip.
    func tip() throws -> UInt256 {
        do {
            return try node.quantity(node.call("eth_maxPriorityFeePerGas"))
        } catch let failure as NodeFailure where failure.answer != nil {
            return try gasPrice().subtracting(baseFee() ?? .zero) ?? .zero
        }
    }

    func gasPrice() throws -> UInt256 { try node.quantity(node.call("eth_gasPrice")) }
    func blobBaseFee() throws -> UInt256 { try node.quantity(node.call("eth_blobBaseFee")) }
    func gas(for call: JSON) throws -> UInt256 { try node.quantity(node.call("eth_estimateGas", [call])) }
}
