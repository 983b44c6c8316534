import CofferCrypto

/// Decides which outputs are change: those that go back to where one of our inputs came from, at an index that the
/// owner's wallet will find. An output of ours anywhere else is a payment.
///
/// Anyone can send dust to any of our addresses. So an input opens the way to a riskier place only for its own amount.
struct ChangeProof {
    /// Addresses among which change may move.
    private enum Pocket: Hashable {
        /// A single key's, or those of one account number in all four types, which the first type stands for.
        case key(version: Int, account: BitcoinAccount?)
        /// A registered descriptor's, by its place in the list.
        case descriptor(Int)
    }

    private struct Place {
        let pocket: Pocket
        let index: Int
        /// Our key in the address, or nil in a descriptor.
        var key: OwnKey?
    }

    /// Where coins may be less safe than where the others came from: cosigners share a descriptor, and an old version
    /// may have been rotated out for a leak.
    private enum Exposure: Hashable {
        case descriptor(Int)
        case olderVersion(Int)
    }

    private let amounts: [UInt64]
    private let newestVersion: Int?
    /// What our inputs take from each pocket. No input is in two.
    private var coins: [Pocket: [(index: Int, amount: UInt64)]] = [:]
    /// For each output, its place in a pocket that an input spends from.
    private var places: [Place?] = []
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
            try Self.place(of: input, psbt.inputs[index], among: isNeeded ? descriptors : [])
        }
        // An input's own address needs no derivation on the output: the input has it.
        var spent: [Script: Place] = [:]
        for (source, input) in zip(sources, psbt.inputs) {
            guard let source, let coin = input.coin else { continue }
            coins[source.pocket, default: []].append((source.index, coin.amount.satoshis))
            if paid.contains(coin.script) { spent[coin.script] = source }
        }
        places = zip(outputs, psbt.unsigned.outputs).map { review, output in
            let script = output.script
            let ofDescriptors = review.descriptorIndices.sorted { $0.key < $1.key }
                .map { Place(pocket: .descriptor($0.key), index: Int($0.value)) }
            let ofKey = review.owner.flatMap { Self.place(of: script, key: $0) }
            return ([spent[script], ofKey].compactMap { $0 } + ofDescriptors).first { place in
                // No wallet watches a single key in its other form.
                if case .key(_, nil) = place.pocket, finder.singleScripts[script] == nil { return false }
                return coins[place.pocket] != nil
            }
        }
    }

    /// For each output, its address in the wallet if it is change, and nil if it is a payment.
    func changeAddresses(asking source: some BitcoinKeySource) throws -> [ChangeAddress?] {
        let versions = source.versions
        return try verdicts(asking: source).mapOnAllCores(naming: "output") { output, isChange in
            guard isChange, let place = places[output] else { return nil }
            guard case .descriptor(let number) = place.pocket else { return place.key.map(ChangeAddress.init) }
            return try ChangeAddress(of: scripts[output], at: place.index, in: descriptors[number], versions: versions)
        }
    }

    /// For each output, whether it is change.
    private func verdicts(asking source: some BitcoinKeySource) throws -> [Bool] {
        let hidden = try hiddenOutputs(asking: source)
        var room: [Exposure: UInt64] = [:]
        for (pocket, coins) in coins {
            if let exposure = exposure(of: pocket) { room[exposure, default: 0] += coins.reduce(0) { $0 + $1.amount } }
        }
        return places.enumerated().map { output, place in
            guard let place, !hidden.contains(output) else { return false }
            guard let exposure = exposure(of: place.pocket) else { return true }
            guard let left = room[exposure], amounts[output] <= left else { return false }
            room[exposure] = left - amounts[output]
            return true
        }
    }

    /// The outputs that lie more than the gap past the records, and that inputs from as far out do not pay for.
    private func hiddenOutputs(asking source: some BitcoinKeySource) throws -> Set<Int> {
        let gap = BitcoinAccount.indexGap
        var distant: [Pocket: [(output: Int, index: Int)]] = [:]
        for case (let output, let place?) in places.enumerated() where place.index > gap {
            distant[place.pocket, default: []].append((output, place.index))
        }
        var hidden: Set<Int> = []
        for (pocket, outputs) in distant {
            let recorded =
                switch pocket {
                case .key(let version, let account):
                    try account.flatMap { try source.highestIndex(inFamilyOf: $0, version: version) }
                case .descriptor(let place): try source.highestIndex(inDescriptor: descriptors[place].label)
                }
            // From the farthest output inwards, ever more inputs come within reach.
            var unreached = coins[pocket, default: []].sorted { $0.index < $1.index }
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

    private func exposure(of pocket: Pocket) -> Exposure? {
        switch pocket {
        case .key(let version, _): version == newestVersion ? nil : .olderVersion(version)
        case .descriptor(let place): .descriptor(place)
        }
    }

    private static func place(of review: InputReview, _ input: PSBTInput, among descriptors: [RegisteredDescriptor])
        throws -> Place?
    {
        guard let owner = review.owner, let script = review.spend?.script else { return nil }
        if review.isPlain, let place = place(of: script, key: owner) { return place }
        for (place, descriptor) in descriptors.map(\.descriptor).enumerated() {
            if let index = descriptor.index(suggestedBy: input.derivations), try descriptor.gives(script, at: index) {
                return Place(pocket: .descriptor(place), index: Int(index))
            }
        }
        return nil
    }

    /// The place of a plain address of `key`'s. In an account, the type must be the path's.
    private static func place(of script: Script, key: OwnKey) -> Place? {
        guard let path = key.path else { return Place(pocket: .key(version: key.version, account: nil), index: 0, key: key) }
        guard let account = BitcoinAccount(holding: path), account.type == BitcoinAddressType(shapeOf: script),
            key.encoding.count != 65
        else { return nil }
        return Place(pocket: .key(version: key.version, account: account.family.first), index: Int(path.steps[4]), key: key)
    }
}
