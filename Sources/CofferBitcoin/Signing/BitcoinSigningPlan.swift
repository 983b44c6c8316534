import CofferCrypto
import CofferEncoding

/// A PSBT after signing.
public struct SignedPSBT: Sendable {
    /// The PSBT with our signatures, in the version in which it came.
    public let psbt: PSBT
    /// What it does.
    public let intent: BitcoinIntent
    /// The inputs that gained a signature. It is empty if all of ours were there already.
    public let signedInputs: [Int]
    /// The id of the finished transaction. It is provisional while a legacy input lacks signatures, because the id
    /// covers those.
    public let transactionID: String

    /// The finished transaction, if every input is final.
    public var transaction: BitcoinTransaction? { psbt.transaction }

    package init(psbt: PSBT, intent: BitcoinIntent, signedInputs: [Int], transactionID: String) {
        (self.psbt, self.intent, self.signedInputs, self.transactionID) = (psbt, intent, signedInputs, transactionID)
    }
}

/// The signatures that our key must add to a PSBT. Making a plan runs every safety check, and `assemble` puts the
/// signatures into the PSBT.
package struct BitcoinSigningPlan: Sendable {
    private struct SigningTask: Sendable {
        let input: Int
        let slot: SignatureSlot
        let version: Int
        let request: DigestRequest
    }

    private let review: BitcoinReview
    private let completion: BitcoinSigningOptions.Completion
    private let hasher: TransactionHasher
    /// One task for each signature, in the order of `requests`.
    private let tasks: [SigningTask]

    package var intent: BitcoinIntent { review.intent }

    /// The digests to sign, for each version of the key that owns an input, newest first. There is always at least one
    /// version. Its list is empty if the PSBT already has all of its signatures.
    package var requests: [(version: Int, requests: [DigestRequest])] {
        let byVersion = Dictionary(grouping: tasks, by: \.version)
        return Set(review.inputs.compactMap(\.owner?.version)).union(byVersion.keys).sorted(by: >).map { version in
            (version, byVersion[version]?.map(\.request) ?? [])
        }
    }

    package init(_ review: BitcoinReview, options: BitcoinSigningOptions) throws {
        if let nothingToSign = review.nothingToSign { throw nothingToSign }
        let (psbt, inputs) = (review.psbt, review.inputs)
        let violation = review.violation(under: options)
        // The guards apply only if a new signature is needed. A missing one is detected here, before any hashing. An
        // invalid one also needs a new signature, so the guards are applied again after verification.
        let lacksSignature = zip(inputs, psbt.inputs).contains { review, input in
            review.signers.contains { input.signatures[$0.slot] == nil }
        }
        if lacksSignature, let violation { throw violation }
        let hasher = try TransactionHasher(
            psbt.unsigned, coins: psbt.inputs.map(\.coin), legacyInputs: inputs.count { $0.spend?.isLegacy == true })
        let found = try inputs.mapOnAllCores(naming: "input") { index, input in
            let hasOurs = try hasher.checkFinal(psbt.inputs[index], at: index, review: input)
            return (hasOurs: hasOurs, tasks: try Self.tasks(for: input, psbt.inputs[index], at: index, hasher: hasher))
        }
        // By now each signer has a task or a verified signature, so any signer proves that the key takes part.
        guard found.contains(where: \.hasOurs) || inputs.contains(where: { !$0.signers.isEmpty }) else {
            throw CofferError(
                .badInput, "the inputs that hold this key are final, and have no valid signature of it",
                hint: "to add one, start again from the PSBT as it was before it was finalized")
        }
        tasks = found.flatMap(\.tasks).sorted { $0.version > $1.version }
        if !tasks.isEmpty, let violation { throw violation }
        (self.review, self.hasher, completion) = (review, hasher, options.completion)
        if completion == .extract { try checkCompletable() }
    }

    /// Builds the signed PSBT from a verified signature for each of `requests`, in their order.
    package func assemble(_ signaturesByVersion: [[Signature]]) throws -> SignedPSBT {
        let signatures = Array(signaturesByVersion.joined())
        guard signatures.count == tasks.count else {
            throw CofferError(.failed, "the session gave the wrong number of signatures", hint: "report this")
        }
        let added = byInput(zip(tasks, signatures).map { ($0, $1) })
        let isFinalizing = completion != .signOnly
        let results = try review.psbt.inputs.mapOnAllCores(naming: "input") { index, input in
            var (input, review) = (input, review.inputs[index])
            let new = added[index].map { ($0.slot, $0.slot.encode($0.value, type: review.sighash)) }
            if !new.isEmpty { input.add(new, redeemScript: review.spend?.redeemScript) }
            // The transaction's id covers the signatures of legacy inputs only, so those are solved even when we are
            // not finalizing.
            guard input.solution == nil, let spend = review.spend else { return (input, input.solution) }
            guard isFinalizing || spend.isLegacy,
                let solution = hasher.solution(for: input, at: index, spend: spend, trusting: Set(new.map(\.0)))
            else { return (input, spend.isLegacy ? nil : spend.solution(with: [])) }
            if isFinalizing { input.finalize(with: solution) }
            return (input, solution)
        }
        var psbt = review.psbt
        psbt.inputs = results.map(\.0)
        let signed = added.indices.filter { !added[$0].isEmpty }
        psbt.header.noteSignatures(of: Set(signed.map { review.inputs[$0].sighash }))
        return SignedPSBT(
            psbt: psbt, intent: intent, signedInputs: signed, transactionID: psbt.unsigned.with(results.map(\.1)).id)
    }

    private static func tasks(for review: InputReview, _ input: PSBTInput, at index: Int, hasher: TransactionHasher)
        throws -> [SigningTask]
    {
        guard let spend = review.spend else { return [] }
        var shared: Digest32?
        return try review.signers.compactMap { signer in
            // Outside Taproot, all keys of an input sign one digest.
            let known = spend.isTaproot ? nil : shared
            guard
                let digest = known ?? hasher.digest(input: index, spend: spend, slot: signer.slot, type: review.sighash)
            else { throw CofferError.malformed("its signature is of a type that cannot be checked here") }
            shared = digest
            let request = DigestRequest(
                digest: digest, scheme: spend.isTaproot ? .schnorr(tweak: signer.output?.tweak) : .lowRECDSA,
                path: signer.key.path ?? .root, publicKey: signer.output?.key ?? signer.key.publicKey)
            let present = input.signatures[signer.slot].flatMap(signer.slot.decode)
            if let present, present.type == review.sighash, request.isAnswered(by: present.signature) { return nil }
            return SigningTask(input: index, slot: signer.slot, version: signer.key.version, request: request)
        }
    }

    /// Throws if our signatures would not complete the transaction, so that the request fails before anything is
    /// signed.
    private func checkCompletable() throws {
        let promised = byInput(tasks.map { ($0, ()) }).map { $0.map(\.slot) }
        _ = try review.psbt.inputs.mapOnAllCores(naming: "input") { index, input in
            guard input.solution == nil else { return }
            let (spend, trusted) = (review.inputs[index].spend, Set(promised[index]))
            if let spend, hasher.solution(for: input, at: index, spend: spend, trusting: trusted) != nil { return }
            throw CofferError(
                .failed,
                "the transaction would be incomplete: it lacks valid signatures, or has a script that "
                    + "Coffer cannot finish",
                advice: "\(.skipExtraction), and pass the PSBT to the other signers or to its wallet")
        }
    }

    private func byInput<Value>(_ values: [(SigningTask, Value)]) -> [[(slot: SignatureSlot, value: Value)]] {
        values.reduce(into: Array(repeating: [], count: review.inputs.count)) {
            $0[$1.0.input].append(($1.0.slot, $1.1))
        }
    }
}

extension TransactionHasher {
    /// Returns whether a final input has a valid signature of ours. Throws if the input is ours and its solution is
    /// invalid.
    fileprivate func checkFinal(_ input: PSBTInput, at index: Int, review: InputReview) throws -> Bool {
        guard review.owner != nil, let solution = input.solution else { return false }
        let invalid = CofferError(
            .badInput, "it is final, but its signatures do not hold for this transaction",
            hint: "start again from the unsigned PSBT")
        guard let spend = review.spend else { throw invalid }
        var hasOurs = false
        let verdict = spend.accepts(solution) { signature, slot in
            guard isValid(signature, input: index, spend: spend, slot: slot) else { return false }
            hasOurs = hasOurs || review.finalSlots.contains(slot)
            return true
        }
        guard verdict != false else { throw invalid }
        guard verdict == nil else { return hasOurs }
        // Coffer does not run scripts, so it cannot tell which stack item belongs to which key. It tries as many
        // signatures as a multisig can have, which bounds the work.
        let stack = spend.isLegacy ? Array(solution.scriptSig.pushes.prefix(1000)) : solution.witness
        return review.finalSlots.prefix(4).contains { slot in
            stack.filter { slot.decode($0) != nil }.prefix(ScriptTemplate.multisigKeyLimit)
                .contains { isValid($0, input: index, spend: spend, slot: slot) }
        }
    }

    /// Builds an input's solution from its valid signatures of the requested sighash type, or returns nil if they are
    /// too few.
    ///
    /// The `trusted` slots are not verified again, since they were when they were signed. A trusted slot that is not
    /// yet signed gets an empty placeholder.
    func solution(for input: PSBTInput, at index: Int, spend: Spend, trusting trusted: Set<SignatureSlot>) -> Solution?
    {
        var keys: [[UInt8]: [UInt8]] = [:]
        for slot in trusted.union(input.signatures.keys) {
            switch slot {
            case .ecdsa(let key), .leaf(_, let key): keys[hash160(key)] = key
            case .keyPath: break
            }
        }
        let asked = input.sighash.map { $0 == .default && !spend.isTaproot ? .all : $0 }
        return spend.solution {
            keys[$0]
        } signature: { slot in
            guard !trusted.contains(slot) else { return input.signatures[slot] ?? [] }
            return input.signatures[slot].flatMap { signature in
                isValid(signature, input: index, spend: spend, slot: slot) { $0 == asked ?? $0 } ? signature : nil
            }
        }
    }
}
