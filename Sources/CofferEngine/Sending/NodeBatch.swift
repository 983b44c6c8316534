import CofferEncoding

/// Calls that go to the node in one request.
package struct NodeBatch {
    /// A call's result, as a stretch of the node's answer that is checked to be JSON, and not parsed.
    package typealias Outcome = Result<ArraySlice<UInt8>, NodeFailure>

    package let request: [UInt8]
    package let mayRepeat: Bool
    private let count: Int

    package init(_ calls: [EthereumNode.Call]) {
        let requests = calls.enumerated().map { index, call -> JSON in
            ["jsonrpc": "2.0", "id": .integer(index + 1), "method": .string(call.method), "params": call.params]
        }
        request = (calls.count == 1 ? requests[0] : .array(requests)).bytes
        mayRepeat = !calls.contains { $0.method == "eth_sendRawTransaction" }
        count = calls.count
    }

    /// The outcomes in the order of the calls. It throws a `NodeFailure` if the answer is for none of them.
    package func results(in answer: [UInt8]) throws -> [Outcome] {
        guard count > 1, answer.first(where: { !$0.isASCIISpace }) == UInt8(ascii: "[") else {
            guard let outcome = Self.reply(answer[...])?.outcome else { throw NodeFailure.garbled }
            if count == 1 { return [outcome] }
            // A node that takes no batches, or none so long, says so once.
            _ = try outcome.get()
            throw NodeFailure.garbled
        }
        var results = [Outcome](repeating: .failure(.garbled), count: count)
        do {
            try JSON.outline(answer[...]) { _, text in
                guard text.first == UInt8(ascii: "{"), let (id, outcome) = Self.reply(text) else { return }
                if (1...count).contains(id) { results[id - 1] = outcome }
            }
        } catch {
            throw NodeFailure.garbled
        }
        return results
    }

    /// Nil if the text is not JSON, or could be read in two ways. The id is 0 unless it is a whole number.
    private static func reply(_ text: ArraySlice<UInt8>) -> (id: Int, outcome: Outcome)? {
        var members: [String: ArraySlice<UInt8>] = [:]
        do {
            try JSON.outline(text) { name, value in
                guard let name, ["id", "result", "error"].contains(name) else { return }
                guard members.updateValue(value, forKey: name) == nil else { throw NodeFailure.garbled }
            }
            let id = members["id"].flatMap { Int(String(decoding: $0.prefix(20), as: UTF8.self)) } ?? 0
            if let error = members["error"], error.first == UInt8(ascii: "{") {
                return (id, .failure(NodeFailure(answer: try JSON(parsing: Array(error), limit: .nodeError))))
            }
            return (id, members["result"].map(Result.success) ?? .failure(.garbled))
        } catch {
            return nil
        }
    }
}
