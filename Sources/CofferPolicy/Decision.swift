import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// What the policy says of a request, before the limits are counted.
package enum Decision: Sendable {
    /// There is one grant, or one for each call of a Safe. They are charged all or none.
    case allow([Grant])
    case deny(Denial)
}

/// A rule's consent to one call, spend or signature, with what its limits would count.
package struct Grant: Sendable {
    /// The rule's place in the policy.
    package let rule: Int
    /// What is paid, in the rule's asset and without the fee.
    package let amount: UInt256
    package let payments: [(to: Destination, amount: UInt256)]
    package let costs: [(measure: Measure, amount: UInt256)]
}

extension Policy {
    /// What the policy is asked.
    package struct Request: Sendable {
        package let client: String
        /// All that would sign. One that is yet to be made has no version.
        package let keys: [(name: String, version: Int?)]
        package let intent: Intent

        package init(client: String, keys: [(name: String, version: Int?)], intent: Intent) {
            (self.client, self.keys, self.intent) = (client, keys, intent)
        }
    }

    /// The most rules that are looked at to find the one that comes nearest to a request.
    private static let mostCompared: Int = 64

    /// Finds the first rule whose terms match a request.
    ///
    /// A Safe's transaction or a transfer of EIP-3009 can match in two ways: by its calls, or whole as typed data. The way
    /// whose first rule stands earlier decides.
    package func decide(_ request: Request, book: any AddressBook) throws -> Decision {
        if let mismatch = try denial(of: request.intent, book: book) { return .deny(Denial(mismatches: [mismatch])) }
        let whole = try grant(for: request.intent, in: request, book: book)
        let byCalls = try decideCalls(of: request, book: book)
        switch (whole, byCalls) {
        case (let whole?, .allow(let grants)):
            return .allow(grants.contains { $0.rule < whole.rule } ? grants : [whole])
        case (let whole?, _): return .allow([whole])
        case (nil, .allow(let grants)): return .allow(grants)
        case (nil, .deny(let denial)) where denial.nearest != nil || !denial.mismatches.isEmpty: return .deny(denial)
        case (nil, _): return .deny(try nearest(to: request.intent, in: request, book: book))
        }
    }

    /// The grant of a request that does nothing but use up a nonce, under a rule that was charged for that nonce. Nil if it
    /// is no such request, or the rule's clients, keys, chains or caps forbid it.
    package func cancel(_ request: Request, under place: Int) -> Grant? {
        let rule = rules[place]
        guard let call = request.intent.cancel, rule.asset != nil, rule.kind != .bitcoinSpend, rule.names(request)
        else { return nil }
        let action = Action(.ethereum(call), as: rule.kind, book: EmptyAddressBook())
        for condition in rule.conditions where type(of: condition).bindsCancels {
            guard case .success(nil) = Result(catching: { try condition.mismatch(of: action) }) else { return nil }
        }
        let costs = rule.costs(of: action).filter { [.amount, .fee].contains($0.measure) }
        return Grant(rule: place, amount: .zero, payments: action.payments, costs: costs)
    }

    /// Whether a rule names both a client and a key.
    package func shows(key name: String, version: Int, to client: String) -> Bool {
        index.candidates(client: client, key: name).contains {
            rules[$0].names(client: client) && rules[$0].names(key: name, version: version)
        }
    }

    /// The places of the rules that name a client.
    package func places(ofRulesFor client: String) -> [Int] {
        index.candidates(client: client).filter { rules[$0].names(client: client) }
    }

    /// Nil for a request that holds no calls.
    private func decideCalls(of request: Request, book: any AddressBook) throws -> Decision? {
        guard let signer = request.intent.ethereum, let typed = signer.typed else { return nil }
        if let hazard = typed.safe?.hazards.first { return .deny(Denial(mismatches: [.hazard(hazard)])) }
        var grants: [Grant] = []
        for call in typed.calls {
            // A token also takes a contract's authorization from that contract's owner, and no limit is about those funds.
            guard call.via != .eip3009 || call.from == signer.from else {
                return .deny(Denial(mismatches: [.otherPayer]))
            }
            guard let grant = try grant(for: .ethereum(call), in: request, book: book) else {
                var denial = try nearest(to: .ethereum(call), in: request, book: book, orOfAnotherSort: false)
                denial.call = typed.safe == nil ? nil : grants.count + 1
                // With no rule for such a call, a rule for typed data may come nearer, unless others have passed.
                return denial.nearest != nil || !grants.isEmpty ? .deny(denial) : nil
            }
            grants.append(grant)
        }
        return grants.isEmpty ? nil : .allow(grants)
    }

    private func grant(for intent: Intent, in request: Request, book: any AddressBook) throws -> Grant? {
        guard let kind = intent.kind else { return nil }
        for place in index.candidates(client: request.client, key: request.keys.first?.name, kind: kind, intent: intent)
        {
            let rule = rules[place]
            guard rule.takes(kind), rule.names(request) else { continue }
            let action = Action(intent, as: rule.kind, book: book)
            guard try rule.conditions.allSatisfy({ try $0.mismatch(of: action) == nil }) else { continue }
            return Grant(rule: place, amount: action.amount, payments: action.payments, costs: rule.costs(of: action))
        }
        return nil
    }

    private func denial(of intent: Intent, book: any AddressBook) throws -> Mismatch? {
        guard let denied else { return nil }
        func mismatch(_ destination: Destination, _ name: @autoclosure () -> String) throws -> Mismatch? {
            switch try denied.membership(of: destination, in: book) {
            case .member: .denied(name())
            case .unknown(let list): .noList(list)
            case .outsider: nil
            }
        }
        for address in intent.ethereum?.counterparties ?? [] {
            if let mismatch = try mismatch(.ethereum(address), address.description) { return mismatch }
        }
        guard let spend = intent.bitcoin else { return nil }
        for output in spend.payments {
            if let mismatch = try mismatch(.bitcoin(script: output.script), spend.name(output.script)) {
                return mismatch
            }
        }
        return nil
    }

    /// Of the rules for this kind of request and these keys, the one with the fewest failures. If there is none, a rule for
    /// this kind but other keys comes nearest, or else one for these keys but another kind.
    private func nearest(to intent: Intent, in request: Request, book: any AddressBook, orOfAnotherSort: Bool = true)
        throws
        -> Denial
    {
        func some(_ candidates: Candidates?) -> [Rule] {
            candidates?.prefix(Self.mostCompared).map { rules[$0] }.filter { $0.names(client: request.client) } ?? []
        }
        let (client, key) = (request.client, request.keys.first?.name)
        let denials = try some(intent.kind.map { index.candidates(client: client, key: key, kind: $0) })
            .filter { intent.kind.map($0.takes) == true && $0.names(request) }
            .map { rule in
                let action = Action(intent, as: rule.kind, book: book)
                return Denial(
                    nearest: rule.name, mismatches: try rule.conditions.compactMap { try $0.mismatch(of: action) })
            }
        if let nearest = denials.min(by: { $0.mismatches.count < $1.mismatches.count }) { return nearest }
        let others = orOfAnotherSort ? some(index.candidates(client: client)) : []
        if let rule = others.first(where: { intent.kind.map($0.takes) == true }),
            let key = request.keys.first(where: { !rule.names(key: $0.name, version: $0.version) })
        {
            return Denial(nearest: rule.name, mismatches: [.key(name: key.name, version: key.version)])
        }
        guard let rule = others.first(where: { intent.kind.map($0.takes) != true && $0.names(request) }) else {
            return Denial()
        }
        return Denial(nearest: rule.name, mismatches: [.kind(allowed: rule.kind, asked: intent.kind)])
    }
}

extension Policy.Rule {
    /// Whether the rule is about requests of this kind.
    func takes(_ asked: Policy.Kind) -> Bool {
        // An exact transfer is data that starts like a transfer too, so a rule that names the function takes it.
        asked == kind
            || kind == .ethereumCall && asked == .ethereumToken
                && condition(CallCondition.self)?.functions?[.erc20Transfer] != nil
    }

    fileprivate func names(_ request: Policy.Request) -> Bool {
        names(client: request.client) && request.keys.allSatisfy { names(key: $0.name, version: $0.version) }
    }

    fileprivate func costs(of action: Action) -> [(measure: Measure, amount: UInt256)] {
        var costs: [(measure: Measure, amount: UInt256)] = []
        if asset != nil {
            let fee = action.intent.fee?.amount ?? .zero
            costs = [
                (.amount, kind == .ethereumToken ? action.amount : action.amount.adding(fee) ?? .max), (.fee, fee),
            ]
        }
        costs.append((.count, 1))
        guard limits.contains(where: { $0.asset == .units }), let content, let call = action.intent.ethereum else {
            return costs
        }
        let values = content.content(of: call)
        return costs
            + content.filters.compactMap { filter in filter.limits.first.map { ($0.measure, filter.total(in: values)) }
            }
    }
}
