import CofferCrypto

/// Decides which outputs are change: those that go back to where one of our inputs came from, at an index that the
/// owner's wallet will find. An output of ours anywhere else is a payment.
///
/// Anyone can send dust to any of our addresses, and a host could spend that dust to make a risky destination look like
/// change. So change to a risky destination counts only up to the amount that the inputs took from there.
struct ChangeProof {
    /// A set of addresses within which an output counts as change.
    private enum Scope: Hashable {
        /// The addresses of a single key, or of one account number in all four address types. `account` is the first of
        /// those four accounts.
        case key(version: Int, account: BitcoinAccount?)
        /// The addresses of the registered descriptor at this position in `descriptors`.
        case descriptor(Int)
    }

    private struct Location {
        let scope: Scope
        let index: Int
        /// Our key in the address, or nil in a descriptor.
        var key: OwnKey?
    }

    /// A destination that may be less safe than the other inputs' addresses. Cosigners share control of a descriptor,
    /// and an older version of the key may have been rotated out because it leaked.
    private enum Risk: Hashable {
        case descriptor(Int)
        case olderVersion(Int)
    }

    private let amounts: [UInt64]
    private let newestVersion: Int?
    /// The address index and amount of each of our inputs, by scope. Each input belongs to at most one scope.
    private var coins: [Scope: [(index: Int, amount: UInt64)]] = [:]
    /// For each output, its location, if that is in a scope that an input spends from.
    private var locations: [Location?] = []
    private let scripts: [Script]
    private let descriptors: [RegisteredDescriptor]

    init(
        _ psbt: PSBT, inputs: [InputReview], outputs: [OutputReview], descriptors: [RegisteredDescriptor],
        finder: KeyFinder
    ) throws {
        amounts = psbt.unsigned.outputs.map(\.amount.satoshis)
        newestVersion = inputs.lazy.flatMap(\.keys).map(\.version).max()
        scripts = psbt.unsigned.outputs.map(\.script)
        self.descriptors = descriptors

        // Matching inputs to descriptors derives every cosigner's key, so it is done only if an output could need it.
        let paid = Set(scripts)
        let isNeeded =
            outputs.contains { !$0.descriptorIndices.isEmpty }
            || !descriptors.isEmpty && inputs.contains { $0.spend.map { paid.contains($0.script) } ?? false }
        let sources = try inputs.mapOnAllCores(naming: "input") { index, input in
            try Self.location(of: input, psbt.inputs[index], among: isNeeded ? descriptors : [])
        }
        // An output that pays an input's own address needs no derivation, since the input already proves whose address
        // it is.
        var spent: [Script: Location] = [:]
        for (source, input) in zip(sources, psbt.inputs) {
            guard let source, let coin = input.coin else { continue }
            coins[source.scope, default: []].append((source.index, coin.amount.satoshis))
            if paid.contains(coin.script) { spent[coin.script] = source }
        }
        locations = zip(outputs, psbt.unsigned.outputs).map { review, output in
            let script = output.script
            let ofDescriptors = review.descriptorIndices.sorted { $0.key < $1.key }
                .map { Location(scope: .descriptor($0.key), index: Int($0.value)) }
            let ofKey = review.owner.flatMap { Self.location(of: script, key: $0) }
            return ([spent[script], ofKey].compactMap { $0 } + ofDescriptors).first { place in
                // Wallets watch a single key only in the form (compressed or not) that it was imported in.
                if case .key(_, nil) = place.scope, finder.singleScripts[script] == nil { return false }
                return coins[place.scope] != nil
            }
        }
    }

    /// For each output, its address in the wallet if it is change, and nil if it is a payment.
    func changeAddresses(asking source: some BitcoinKeySource) throws -> [ChangeAddress?] {
        let versions = source.versions
        return try verdicts(asking: source).mapOnAllCores(naming: "output") { output, isChange in
            guard isChange, let place = locations[output] else { return nil }
            guard case .descriptor(let number) = place.scope else { return place.key.map(ChangeAddress.init) }
            return try ChangeAddress(of: scripts[output], at: place.index, in: descriptors[number], versions: versions)
        }
    }

    /// For each output, whether it is change.
    private func verdicts(asking source: some BitcoinKeySource) throws -> [Bool] {
        let hidden = try undiscoverableOutputs(asking: source)
        var room: [Risk: UInt64] = [:]
        for (scope, coins) in coins {
            if let risk = risk(of: scope) { room[risk, default: 0] += coins.reduce(0) { $0 + $1.amount } }
        }
        return locations.enumerated().map { output, place in
            guard let place, !hidden.contains(output) else { return false }
            guard let risk = risk(of: place.scope) else { return true }
            guard let left = room[risk], amounts[output] <= left else { return false }
            room[risk] = left - amounts[output]
            return true
        }
    }

    /// Returns the outputs that a wallet's address scan could miss: those more than `indexGap` past the highest
    /// recorded index. Such an output is excused if inputs within `indexGap` of it, or beyond it, cover its amount.
    private func undiscoverableOutputs(asking source: some BitcoinKeySource) throws -> Set<Int> {
        let gap = BitcoinAccount.indexGap
        var distant: [Scope: [(output: Int, index: Int)]] = [:]
        for case (let output, let place?) in locations.enumerated() where place.index > gap {
            distant[place.scope, default: []].append((output, place.index))
        }
        var hidden: Set<Int> = []
        for (scope, outputs) in distant {
            let recorded =
                switch scope {
                case .key(let version, let account):
                    try account.flatMap { try source.highestIndex(inFamilyOf: $0, version: version) }
                case .descriptor(let place): try source.highestIndex(inDescriptor: descriptors[place].label)
                }
            // Outputs are visited from the highest index down, so the set of inputs that can cover them only grows.
            var unreached = coins[scope, default: []].sorted { $0.index < $1.index }
            var room: UInt64?
            for (output, index) in outputs.sorted(by: { $0.index > $1.index }) where index > Int(recorded ?? 0) + gap {
                while let coin = unreached.last, index <= coin.index + gap {
                    room = (room ?? 0) + unreached.removeLast().amount
                }
                if let left = room, amounts[output] <= left {
                    room = left - amounts[output]
                } else {
                    hidden.insert(output)
                }
            }
        }
        return hidden
    }

    private func risk(of scope: Scope) -> Risk? {
        switch scope {
        case .key(let version, _): version == newestVersion ? nil : .olderVersion(version)
        case .descriptor(let place): .descriptor(place)
        }
    }

    private static func location(of review: InputReview, _ input: PSBTInput, among descriptors: [RegisteredDescriptor])
        throws -> Location?
    {
        guard let owner = review.owner, let script = review.spend?.script else { return nil }
        if review.isSingleSig, let place = location(of: script, key: owner) { return place }
        for (place, descriptor) in descriptors.map(\.descriptor).enumerated() {
            guard let index = descriptor.index(suggestedBy: input.derivations) else { continue }
            if try descriptor.produces(script, at: index) { return .init(scope: .descriptor(place), index: Int(index)) }
        }
        return nil
    }

    /// Locates a single-signature address of `key`. For an hd key, the address type must match the purpose in its path.
    private static func location(of script: Script, key: OwnKey) -> Location? {
        func scope(_ account: BitcoinAccount?) -> Scope { .key(version: key.version, account: account) }
        guard let path = key.path else { return Location(scope: scope(nil), index: 0, key: key) }
        guard let account = BitcoinAccount(holding: path), account.type == BitcoinAddressType(shapeOf: script),
            key.encoding.count != 65
        else { return nil }
        return Location(scope: scope(account.family.first), index: Int(path.steps[4]), key: key)
    }
}
