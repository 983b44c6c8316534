import CofferEncoding
import CofferEthereum
import CofferJournal

// Following sends into blocks, out of them again in a reorganization, and on until they are final.
extension OutboxRound {
    private typealias Inclusion = SendRecord.Inclusion

    /// At each new block, the receipts of this many of an account's mined sends are fetched again. The others are
    /// checked only once they have all their confirmations.
    private static let maxWatched: Int = 256
    /// How far back blocks are searched for the transaction that took a nonce.
    private static let searchDepth: UInt64 = 128

    private var confirmations: UInt64 { UInt64(options.confirmations) }

    private func isDeep(_ block: UInt64, by more: UInt64 = 0) -> Bool { head + 1 >= block + confirmations + more }

    /// Fetches receipts, and records which sends are mined, final or back to pending. `count` is the number of the
    /// account's transactions that the node reports as mined.
    mutating func confirm(_ sends: [OpenSend], minedBelow count: UInt64) throws {
        let asked = sends.enumerated().filter { place, open in
            guard let inclusion = open.send.inclusion else { return open.send.nonce < count }
            return open.send.nonce >= count || isDeep(inclusion.block)
                || (isNewHead || inclusion.succeeded == nil) && place < Self.maxWatched
        }.map(\.element)
        var receipts = node.callAll(
            asked.flatMap(\.record.hashes).map { ("eth_getTransactionReceipt", [.string($0)]) })[...]
        var (blockHashes, missing) = ([UInt64: String?](), [OpenSend]())
        var outcomes: [UInt64: (state: RequestState, inclusion: Inclusion?)] = [:]
        for open in asked {
            let answers = zip(open.record.hashes, receipts.prefix(open.send.attempts.count))
            receipts = receipts.dropFirst(open.send.attempts.count)
            let found = answers.compactMap { try? inclusion(of: $0, inReceipt: $1.get()) }.first
            // If no receipt was found and some look-up failed, nothing is known. Leave the send as it is.
            guard found != nil || answers.allSatisfy({ (try? $1.get()) == .null }) else { continue }
            guard let inclusion = found ?? (open.send.nonce < count ? open.send.inclusion : nil) else {
                if open.record.state == .mined {
                    outcomes[open.send.nonce] = (.sent, nil)
                } else {
                    missing.append(open)
                }
                continue
            }
            outcomes[open.send.nonce] = (.mined, inclusion)
            guard found == nil || isDeep(inclusion.block) else { continue }
            let canonical = blockHashes[inclusion.block] ?? hash(ofBlock: inclusion.block)
            blockHashes[inclusion.block] = canonical
            if canonical != nil, canonical != inclusion.blockHash {
                outcomes[open.send.nonce] = (.sent, nil)
            } else if canonical != nil,
                isDeep(inclusion.block, by: found == nil && inclusion.succeeded == nil ? Self.searchDepth : 0)
            {
                let isCancel = open.send.attempts.contains { $0.hash == inclusion.hash && $0.isCancel }
                outcomes[open.send.nonce] = (isCancel ? .cancelled : .final, inclusion)
            }
        }
        outcomes.merge((try? search(for: missing)) ?? [:]) { $1 }
        try record(outcomes, of: sends)
    }

    /// Commits the new states. A send may leave the outbox only after all those with lower nonces, which keeps the
    /// account's open nonces in one range.
    private mutating func record(
        _ outcomes: [UInt64: (state: RequestState, inclusion: Inclusion?)], of sends: [OpenSend]
    ) throws {
        var (updates, isAtFront) = ([AppendRequest](), true)
        for open in sends {
            var (state, inclusion) = outcomes[open.send.nonce] ?? (open.record.state, open.send.inclusion)
            if state.isInOutbox { isAtFront = false } else if !isAtFront { state = inclusion == nil ? .sent : .mined }
            guard state != open.record.state || inclusion != open.send.inclusion else { continue }
            self[open].mined = nil
            updates.append(
                open.update { [state, inclusion] record, send in
                    (record.state, send.inclusion, send.stuck, send.isPromised) = (state, inclusion, nil, true)
                })
        }
        try outbox.commit(updates)
    }

    private func inclusion(of hash: String, inReceipt receipt: JSON) throws -> Inclusion {
        guard let blockHash = receipt["blockHash"]?.string, blockHash.utf8.count <= 66 else {
            throw NodeFailure.garbled
        }
        return Inclusion(
            hash: hash, block: try node.number(receipt["blockNumber"]), blockHash: blockHash.lowercased(),
            succeeded: (try? node.number(receipt["status"])).map { $0 == 1 })
    }

    private func hash(ofBlock number: UInt64) -> String? {
        (try? node.call("eth_getBlockByNumber", [.quantity(number), false]))?["hash"]?.string?.lowercased()
    }

    /// Finds out what became of sends whose nonces are mined, but which have no receipt.
    ///
    /// A missing receipt proves nothing, since a node's index can lag. And calling a payment `replaced` invites its
    /// owner to make it again. So the recent blocks themselves are searched for the nonce. If none has it, an older
    /// transaction or an EIP-7702 authorization took it. The send then counts as replaced only after enough further
    /// blocks for the node's index to have caught up.
    private mutating func search(for missing: [OpenSend]) throws -> [UInt64: (
        state: RequestState, inclusion: Inclusion?
    )] {
        guard let account = missing.first?.send.account else { return [:] }
        // Behind one URL, the node that counted the nonce as mined may be far ahead of the one whose blocks are read.
        let count = try node.number(node.call("eth_getTransactionCount", [.address(account.address), .quantity(head)]))
        var wanted: [UInt64: OpenSend] = [:]
        for open in missing where open.send.nonce < count {
            if let search = self[open].search {
                if head >= search.due { wanted[open.send.nonce] = open }
            } else {
                self[open].search = (head, head)
            }
        }
        var outcomes: [UInt64: (state: RequestState, inclusion: Inclusion?)] = [:]
        for number in (head - min(head, Self.searchDepth - 1)...head).reversed() where !wanted.isEmpty {
            let block = try node.call("eth_getBlockByNumber", [.quantity(number), true])
            guard let transactions = block["transactions"]?.array, let blockHash = block["hash"]?.string else {
                throw NodeFailure.garbled
            }
            for transaction in transactions {
                guard let hash = transaction["hash"]?.string?.lowercased() else { throw NodeFailure.garbled }
                guard let nonce = try? node.number(transaction["nonce"]), let open = wanted[nonce],
                    (try? JSONField(transaction["from"] ?? .null).address()) == open.send.account.address
                else { continue }
                wanted[nonce] = nil
                if open.record.hashes.contains(hash) {
                    let inclusion = Inclusion(
                        hash: hash, block: number, blockHash: blockHash.lowercased(), succeeded: nil)
                    (outcomes[nonce], self[open].search) = ((.mined, inclusion), nil)
                } else if isDeep(number) {
                    outcomes[nonce] = (.replaced, nil)
                } else {
                    self[open].search = (head, number + confirmations - 1)
                }
            }
        }
        for (nonce, open) in wanted {
            let due = (self[open].search?.since ?? head) + max(confirmations, 12)
            if head >= due { outcomes[nonce] = (.replaced, nil) } else { self[open].search?.due = due }
        }
        return outcomes
    }
}
