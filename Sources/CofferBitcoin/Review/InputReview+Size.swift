// How large an input will be once it is signed.
extension InputReview {
    /// The size that a solution adds to a transaction.
    struct Size: Sendable {
        let weight: Int
        let hasWitness: Bool

        init(_ solution: Solution) {
            (weight, hasWitness) = (solution.weight, !solution.witness.isEmpty)
        }
    }

    /// Returns the input's expected size, and the smallest size that it could plausibly have when it is broadcast.
    ///
    /// Signatures do not cover solutions, so a host could pad one to make the fee rate look low, and remove the padding
    /// later. Only the scripts that the coin's hash commits to must stay. A Taproot leaf can be replaced by the key
    /// path, unless the transaction depends on our signature in that leaf.
    func sizes(of input: PSBTInput, isSoleInput: Bool) -> (expected: Size, least: Size) {
        let plausible = Size(plausibleSolution)
        let expected = input.solution.map(Size.init) ?? plausible
        let mayTakeKeyPath = spend?.isTaproot == true && !isSoleInput && signers.first?.slot != .keyPath
        let least = mayTakeKeyPath ? Size(Solution(witness: [[UInt8](repeating: 0, count: 64)])) : plausible
        return (expected, least.weight < expected.weight ? least : expected)
    }

    /// A solution of the size that the script asks for, or with one signature if the script is not understood.
    private var plausibleSolution: Solution {
        guard let spend else { return Solution() }
        if case .undefined = spend.form { return spend.solution(with: []) }
        // Coffer grinds for a low r, so an ECDSA signature takes at most 71 bytes with its sighash type.
        let signature = [UInt8](
            repeating: 0, count: spend.isTaproot ? 64 + (signers.isEmpty ? 0 : sighash.suffix.count) : 71)
        let leaves = Set(signers.compactMap { if case .leaf(let hash, _) = $0.slot { hash } else { nil } })
        let key = owner?.encoding ?? [UInt8](repeating: 0, count: 33)
        let solution = spend.solution { _ in
            key
        } signature: { slot in
            switch slot {
            case .ecdsa: signature
            case .keyPath: leaves.isEmpty ? signature : nil
            case .leaf(let hash, _): leaves.contains(hash) ? signature : nil
            }
        }
        return solution ?? (spend.isTaproot ? Solution(witness: [signature]) : spend.solution(with: [signature]))
    }
}

extension BitcoinTransaction {
    /// The virtual size of this unsigned transaction once its inputs have solutions of these sizes.
    func virtualSize(with sizes: [InputReview.Size]) -> Int {
        // The segwit form adds a marker, a flag, and a count of witness items for each input.
        let overhead = sizes.contains(where: \.hasWitness) ? 2 + sizes.count : 0
        return (sizes.reduce(4 * bytes.count + overhead) { $0 + $1.weight } + 3) / 4
    }
}
