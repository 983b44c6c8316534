import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords

extension RequestContext {
    /// Throws if the replacement of a send could cost more than people have agreed to. Only its fee is new.
    ///
    /// No rule caps the operator's fees, and the node that suggests them is the operator's choice. So under a quorum, a
    /// replacement of theirs at more than twice the send's first fee waits for the admins.
    func authorizeFee(of transaction: EthereumTransaction, replacing record: RequestRecord, isCancel: Bool) throws {
        let (fee, approved) = (transaction.greatestFee, record.approval?.maxFee)
        if let approved, fee <= approved { return }
        guard isCancel || approved == nil else {
            throw CofferError(
                .refused, "a faster transaction could cost more than the greatest fee that was approved",
                hint: "wait for fees to fall, or cancel the send and ask anew")
        }
        guard principal.isOperator, try records.snapshot().manifest.quorum > 0, let send = record.send else { return }
        let first = try engine.outbox.transaction(of: send.attempts[0]).greatestFee
        guard fee > first.saturating(adding: first) else { return }
        var terms = RequestPayload(transaction, from: send.account.address).json
        terms["replaces"] = .string(record.id)
        try useApproval(of: terms, fee: fee) { ApprovalClaim.Demand(needs: [Need(quorumOf: $0.manifest)]) }
    }
}

extension EthereumTransaction {
    fileprivate var greatestFee: UInt256 { intent(from: nil).greatestFee.wei }
}
