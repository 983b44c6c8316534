import CofferEncoding
import CofferEthereum

/// A way to an Ethereum node's JSON-RPC. Threads use it at once.
public protocol EthereumNode: Sendable {
    /// Posts a JSON-RPC request, and returns the body of the answer. It must return or throw within a bounded time.
    ///
    /// Unless `mayRepeat`, the request must not be sent a second time, even if its connection breaks.
    func post(_ request: [UInt8], mayRepeat: Bool) throws -> [UInt8]
}

/// Why a call of the node has no result.
package struct NodeFailure: Error {
    package let error: CofferError
    /// The node's own error object, if it gave one.
    package let answer: JSON?

    fileprivate init(_ error: CofferError) {
        (self.error, answer) = (error, nil)
    }

    init(answer: JSON) {
        self.answer = answer
        error = CofferError(
            .failed, "the node refused: \(Self.words(of: answer) ?? "it gave no reason")",
            hint: "see the node's own error")
    }

    var words: String? { answer.flatMap(Self.words) }
    var verdict: Verdict? { words.flatMap(Verdict.init(words:)) }

    private static func words(of answer: JSON) -> String? {
        answer["message"]?.string.map { String($0.prefix(300)).printable }
    }

    static let garbled: NodeFailure = NodeFailure(
        CofferError(.failed, "the node's answer is not what JSON-RPC prescribes", hint: "check the node's URL"))
}

extension SizeLimit {
    package static let nodeAnswer: SizeLimit = SizeLimit("the node's answer", mebibytes: 16)
    /// An error is always parsed, and a tree can be many times the size of its text.
    package static let nodeError: SizeLimit = SizeLimit("the node's error", mebibytes: 1)
}

extension EthereumNode {
    package typealias Call = (method: String, params: JSON)

    /// Its error is a `NodeFailure`.
    package func call(_ method: String, _ params: JSON = []) throws -> JSON {
        try call([(method, params)])[0].get()
    }

    /// Makes the calls in one request, and gives their results in the same order.
    package func call(_ calls: [Call]) throws -> [Result<JSON, NodeFailure>] {
        let answer: [UInt8]
        let batch = NodeBatch(calls)
        do { answer = try post(batch.request, mayRepeat: batch.mayRepeat) } catch {
            throw NodeFailure(CofferError(error))
        }
        return try batch.results(in: answer).map { result in
            result.flatMap { text in
                (try? text.withUnsafeBytes { try JSON(utf8: $0) }).map(Result.success) ?? .failure(.garbled)
            }
        }
    }

    /// Makes any number of calls, in batches of a size that public nodes take. It stops at the first batch that gets no
    /// answer, and the calls from there on have that failure.
    func callAll(_ calls: [Call]) -> [Result<JSON, NodeFailure>] {
        var (results, size) = ([Result<JSON, NodeFailure>](), 50)
        while results.count < calls.count {
            let batch = Array(calls[results.count...].prefix(size))
            do {
                let answers = try call(batch)
                // geth answers a batch that is too long with one error in an array.
                let isCutShort = answers.contains { if case .failure(let f) = $0 { f.answer == nil } else { false } }
                if isCutShort, size > 1 { size = 1 } else { results += answers }
            } catch let failure as NodeFailure where failure.answer != nil && size > 1 {
                size = 1
            } catch {
                results += repeatElement(
                    .failure(error as? NodeFailure ?? .garbled), count: calls.count - results.count)
            }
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

    /// How many transactions of an account are mined or, with `pending`, are ready to be.
    func count(of account: EthereumAddress, pending: Bool) throws -> UInt64 {
        try number(call("eth_getTransactionCount", [.address(account), pending ? "pending" : "latest"]))
    }

    /// A block's number or a nonce, small enough that counting on from it cannot overflow.
    func number(_ json: JSON?) throws -> UInt64 {
        guard let number = try quantity(json ?? .null).uint64, number < 1 << 62 else { throw NodeFailure.garbled }
        return number
    }

    func quantity(_ json: JSON) throws -> UInt256 {
        guard let value = try? JSONField(json).quantity() else { throw NodeFailure.garbled }
        return value
    }
}

struct NodeFeeOracle: FeeOracle {
    let node: any EthereumNode
    /// The gas to use if the node will not estimate it.
    var fallbackGas: UInt256?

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

    func gas(for call: JSON) throws -> UInt256 {
        do {
            return try node.quantity(node.call("eth_estimateGas", [call]))
        } catch let failure as NodeFailure {
            guard let fallbackGas, failure.answer != nil else { throw failure }
            return fallbackGas
        }
    }
}
