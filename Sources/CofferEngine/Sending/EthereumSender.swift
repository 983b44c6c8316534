import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferVault

/// Fills in transactions from a node, signs them, and sends them there.
///
/// An account sends one transaction at a time, on all machines together, so a nonce that the node turns down goes to
/// the next and leaves no gap. The journal says whose turn it is: see `Nonces`.
package struct EthereumSender: Sendable {
    /// A draft with its gas and fees.
    package struct Filled: Sendable {
        fileprivate let transaction: EthereumTransaction
        fileprivate let from: EthereumAddress
        fileprivate let hasNonce: Bool
    }

    /// The error of a transaction that was handed to the node, with no word of what became of it.
    package struct UnknownOutcome: Error {
        package let hash: Digest32
        package let error: CofferError

        package init(of hash: Digest32, because cause: CofferError) {
            self.hash = hash
            error = CofferError(
                .failed, "the transaction \(hash.bytes.prefixedHex) may have been sent: \(cause.message)",
                hint: "look for that hash before you send the payment again")
        }
    }

    private static let givenUp: CofferError = CofferError(
        .failed, "the transaction was given up, and not sent", hint: "send it again")

    private let engine: Engine
    private let node: any EthereumNode
    private let guards: EthereumGuards

    init(engine: Engine, node: any EthereumNode, guards: EthereumGuards) {
        self.engine = engine
        self.node = node
        self.guards = guards
    }

    /// The node is asked nothing about an account that the caller may not see, or about another chain.
    package func fill(_ draft: EthereumDraft, as principal: Principal) throws -> Filled {
        let (context, outline) = (
            RequestContext(engine, for: principal), EthereumRequest(draft.outline, with: .sender, guards: guards)
        )
        _ = try context.journallingRefusal { try context.withSnapshot { try outline.plan(in: $0, context: context) } }
        return Filled(
            transaction: try draft.filled(from: NodeFeeOracle(node: node)), from: draft.from, hasNonce: draft.hasNonce)
    }

    /// Returns the hash once the node has taken the transaction. It waits for its turn only while `isWanted`.
    ///
    /// `mayLeave` gets the hash just before the node would, and if it says no, the signature is thrown away.
    package func send(
        _ filled: Filled, as principal: Principal, while isWanted: () -> Bool, mayLeave: (Digest32) -> Bool
    )
        throws -> Digest32
    {
        let nonces = Nonces(of: filled.from, onChain: filled.transaction.chainID, in: engine.vault.journal, node: node)
        while isWanted() {
            let turn = try filled.hasNonce ? nonces.chosen(filled.transaction.nonce) : nonces.nextTurn(while: isWanted)
            guard let turn else { break }
            do {
                return try send(filled.transaction.with(nonce: turn.nonce), on: turn, as: principal, mayLeave: mayLeave)
            } catch is Nonces.Overtaken {}
        }
        throw Self.givenUp
    }

    private func send(
        _ transaction: EthereumTransaction, on turn: Nonces.Turn, as principal: Principal, mayLeave: (Digest32) -> Bool
    ) throws -> Digest32 {
        let (context, request) = (
            RequestContext(engine, for: principal), EthereumRequest(transaction, with: .sender, guards: guards)
        )
        let signed = try context.journallingRefusal { try SigningRun(request, in: context).commit(if: turn.taking)[0] }
        guard mayLeave(signed.hash) else {
            record(signed, refusedFor: Self.givenUp.message, ending: turn, as: principal)
            throw Self.givenUp
        }
        do {
            _ = try node.call("eth_sendRawTransaction", [.prefixedHex(signed.bytes)])
        } catch let failure as NodeFailure {
            // A request that was repeated on its way is refused the second time, and that must not look like no payment.
            let hash = signed.hash.bytes.prefixedHex
            guard failure.answer != nil, failure.isAlreadyKnown || (try? node.has(transaction: hash)) == true else {
                // The turn stays taken, until the node shows the transaction or the time is up.
                if failure.mayHaveArrived { throw UnknownOutcome(of: signed.hash, because: failure.error) }
                record(signed, refusedFor: failure.error.message, ending: turn, as: principal)
                if failure.answer != nil { throw failure }
                throw failure.error.at("the transaction \(hash) was not sent")
            }
        }
        record(signed, refusedFor: nil, ending: turn, as: principal)
        return signed.hash
    }

    /// What the node said stands even if this fails: the turn then ends by itself, and readiness tells of the journal.
    private func record(
        _ signed: EthereumSignedTransaction, refusedFor reason: String?, ending turn: Nonces.Turn,
        as principal: Principal
    ) {
        let hash = signed.hash.bytes.prefixedHex
        let details = JSON.members([
            "hash": .string(hash), "intent": signed.transaction.intent(from: nil).json,
            "reason": reason.map(JSON.string),
        ])
        let key = try? engine.perform(AddressOwnerRequest(signed.sender), as: .operator)?.key
        let draft = JournalDraft(
            .send, outcome: reason == nil ? .done : .refused, key: key, by: principal, details: details)
        do {
            try engine.vault.journal.append(
                AppendRequest([draft], preconditions: turn.ending(hash: hash, isAccepted: reason == nil)))
        } catch is Nonces.Overtaken {
            try? engine.vault.journal.append([draft])
        } catch {}
    }
}

extension NodeFailure {
    /// Whether the node says that it has these very bytes.
    fileprivate var isAlreadyKnown: Bool {
        let message = answer?["message"]?.string?.lowercased() ?? ""
        return ["already known", "known transaction", "alreadyknown"].contains(where: message.hasPrefix)
    }
}
