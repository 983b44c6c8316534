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
    private static let signaturesInTurn: Int = 32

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
        let plans = calls.map { plan($0, asGeth: asGeth) }
        // Only the journal can show that the manifest was rolled back. A signature's commit asks it; other calls do here.
        if !plans.allSatisfy({ if case .sign = $0.work { true } else { false } }) { try engine.check(.keychain) }
        request.exchange.note { notes in
            notes.method =
                plans.allSatisfy { $0.slot.method == plans[0].slot.method } ? plans[0].slot.method : "several"
            notes.calls = document.array?.count
        }
        let replies = Replies(
            to: request.exchange, slots: plans.map(\.slot), isBatch: document.array != nil, metrics: metrics)
        start(plans.map(\.work), key: key, as: request.principal, replying: replies)
        return nil
    }

    private func plan(_ json: JSON, asGeth: Bool) -> (slot: Replies.Slot, work: Work) {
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
        if !signings.isEmpty { sign(signings[...], key: key, as: principal, replying: replies) }
    }

    /// Signs in order, so that of calls that pass a limit only in sum it is the last that are refused.
    private func sign(
        _ calls: ArraySlice<(index: Int, sign: Work.Signing)>, key: IdempotencyKey?, as principal: Principal,
        replying replies: Replies
    ) {
        replies.later(calls.map(\.index), in: key == nil ? .signing : .keyed, of: workers, follows: true) { [self] in
            for call in calls.prefix(Self.signaturesInTurn) {
                call.sign(self, principal, key?.covering(call: call.index)) {
                    replies.set(call.index, to: $0, request: $1)
                }
            }
            let rest = calls.dropFirst(Self.signaturesInTurn)
            if !rest.isEmpty { sign(rest, key: key, as: principal, replying: replies) }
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
            try workers.submit(to: lane, follows: follows) {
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
