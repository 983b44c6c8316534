import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferHTTP
import CofferRecords
import CofferSystem

// From a JSON-RPC body to the lanes that its calls need.
extension Service {
    private static let mostCalls: Int = 1000
    /// A batch lets others go after this many signatures.
    private static let signaturesInTurn: Int = 16

    /// Parses a body of one call or a batch, and starts each call's work. `Replies` answers once all of them are done,
    /// so this returns a response only for a body that holds no calls.
    func takeCalls(_ request: RouteRequest, asGeth: Bool) throws -> Response? {
        let document: JSON
        do {
            document = try JSON(parsing: request.body)
        } catch let error as CofferError where !error.isTooLarge {
            return Replies.response(CallFailure(error, code: CallFailure.unparsable))
        }
        let calls = document.array ?? [document]
        guard calls.count <= Self.mostCalls else {
            throw CofferError.tooLarge("a batch may hold at most \(Self.mostCalls) calls", hint: "split it")
        }
        guard !calls.isEmpty else {
            let error = CofferError(.badInput, "the batch is empty", hint: "send at least one call")
            return Replies.response(CallFailure(error, code: CallFailure.invalidRequest))
        }
        let key = try request.idempotencyKey()
        try request.exchange.hold(atLeast: calls.count * Replies.usualSize)
        let parsed = calls.map { parse($0, asGeth: asGeth) }
        // Only the journal can show that the manifest was rolled back. A signature's commit asks it; other calls do here.
        if !parsed.allSatisfy({ if case .sign = $0.work { true } else { false } }) { try engine.check(.keychain) }
        request.exchange.note { notes in
            notes.method =
                parsed.allSatisfy { $0.slot.method == parsed[0].slot.method } ? parsed[0].slot.method : "several"
            notes.calls = document.array?.count
        }
        let replies = Replies(
            to: request.exchange, slots: parsed.map(\.slot), isBatch: document.array != nil, metrics: metrics)
        start(parsed.map(\.work), key: key, as: request.principal, replying: replies)
        return nil
    }

    private func parse(_ json: JSON, asGeth: Bool) -> (slot: Replies.Slot, work: Work) {
        let call: Call
        do {
            call = try Call(json)
        } catch {
            return (Replies.Slot(id: Call.id(of: json), method: "invalid"), .done(.failure(error)))
        }
        if let method = Method(rawValue: call.method) {
            var slot = Replies.Slot(id: json["id"], method: method.rawValue)
            do {
                let work = try work(of: method, call, asGeth: asGeth)
                if case .send = work { slot.isSend = true }
                if case .sendWithoutNode = work { slot.mayRepeatSend = true }
                return (slot, work)
            } catch {
                return (slot, .done(.failure(error)))
            }
        }
        let mayPass = ProxyAllowlist.allows(call.method)
        if mayPass, upstream != nil { return (Replies.Slot(id: json["id"], method: "passedOn"), .passOn(call)) }
        let failure = CallFailure.unavailable(
            call.method,
            hint: mayPass ? "ask a node, or start `coffer serve` with --upstream" : "see the methods in /openapi.json")
        return (Replies.Slot(id: json["id"], method: "unknown"), .done(.failure(failure)))
    }

    /// Sorts the calls by what they must wait for, and hands each sort to its lane.
    private func start(_ works: [Work], key: IdempotencyKey?, as principal: Principal, replying replies: Replies) {
        var signings: [(index: Int, sign: Work.Signing)] = []
        var listings: [Int] = []
        var passed: [(index: Int, call: Call)] = []
        var sends: [(index: Int, draft: EthereumDraft, key: IdempotencyKey?)] = []
        for (index, work) in works.enumerated() {
            switch work {
            case .done(let result): replies.set(index, to: result)
            case .sign(let sign): signings.append((index, sign))
            case .listAccounts: listings.append(index)
            case .passOn(let call): passed.append((index, call))
            case .send(let draft): sends.append((index, draft, key?.covering(call: index)))
            case .sendWithoutNode(let call):
                findEarlierSend(call, at: index, key: key?.covering(call: index), as: principal, replying: replies)
            }
        }
        if !listings.isEmpty {
            replies.later(listings, in: .listing, of: workers) { [engine, listings] in
                let addresses = try replies.exchange.array { add in
                    try engine.forEach(of: EthereumAccountListRequest.addresses, as: principal) {
                        try add(.address($0.address))
                    }
                }
                // The copies share their memory, but each counts, since each must be sent.
                for index in listings {
                    let counted = Result { if index != listings[0] { try replies.exchange.hold(addresses.count) } }
                    replies.set(index, toText: counted.map { addresses[...] })
                }
            }
        }
        if !passed.isEmpty { upstream?.passOn(passed, replying: replies) }
        if !sends.isEmpty { upstream?.send(sends, as: principal, replying: replies) }
        if !signings.isEmpty { signInOrder(signings[...], key: key, as: principal, replying: replies, follows: true) }
    }

    /// Answers a send for a signer that has no node. Its error says "not paid", so under a key it asks the journal first.
    private func findEarlierSend(
        _ call: Call, at index: Int, key: IdempotencyKey?, as principal: Principal, replying replies: Replies
    ) {
        let unavailable = CallFailure.unavailable(
            call.method, hint: "use eth_signTransaction, or start `coffer serve` with --upstream")
        do {
            guard let key else { throw unavailable }
            let request = try EarlierSendRequest(withChainID(call.arguments("transaction")[0]), key: key)
            replies.later([index], in: .repeats, of: workers) { [engine] in
                do {
                    guard let sent = try engine.perform(request, as: principal) else { throw unavailable }
                    replies.set(index, to: .success(.string(sent.value)), request: sent.id)
                } catch let error as CofferError where error.code == .conflict {
                    throw CallFailure(error)
                }
            }
        } catch {
            replies.set(index, to: .failure(CallFailure(error)))
        }
    }

    /// Signs a batch's calls one after another. If together they exceed a limit, it is the last ones that are refused.
    ///
    /// A turn begins once the one before it is committed. Otherwise batches would outrun the journal, and every other
    /// client would wait for commits of thousands of entries.
    private func signInOrder(
        _ calls: ArraySlice<(index: Int, sign: Work.Signing)>, key: IdempotencyKey?, as principal: Principal,
        replying replies: Replies, follows: Bool
    ) {
        replies.later(calls.map(\.index), in: .signing, of: workers, follows: follows) { [self] in
            let (turn, rest) = (calls.prefix(Self.signaturesInTurn), calls.dropFirst(Self.signaturesInTurn))
            for call in turn {
                let startsNextTurn = !rest.isEmpty && call.index == turn.last?.index
                call.sign(self, principal, key?.covering(call: call.index)) { [self] result, request in
                    replies.set(call.index, to: result, request: request)
                    if startsNextTurn { signInOrder(rest, key: key, as: principal, replying: replies, follows: false) }
                }
            }
        }
    }
}

extension Replies {
    /// Has a worker do `work` for some of the calls, unless time has run out by then. An error becomes their reply.
    func later(
        _ indices: [Int], in lane: Lane, of workers: Workers, follows: Bool = false,
        _ work: @escaping @Sendable () throws -> Void
    ) {
        let fail: @Sendable (any Error) -> Void = { for index in indices { self.set(index, to: .failure($0)) } }
        do {
            try workers.submit(to: lane, for: exchange.tenant, follows: follows) {
                guard !self.exchange.isAnswered else { return }
                do { try work() } catch { fail(error) }
            }
        } catch {
            fail(error)
        }
    }
}

extension CallFailure {
    static func unavailable(_ method: String, hint: String) -> CallFailure {
        CallFailure(
            CofferError(.usage, "the method \(method.quoted) is not available", hint: hint), code: unknownMethod)
    }
}
