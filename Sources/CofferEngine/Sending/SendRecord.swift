import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferStorage

/// One address on one chain, which has one run of nonces.
struct SendingAccount: Hashable, Sendable {
    let chainID: UInt256
    let address: EthereumAddress

    var bytes: [UInt8] { [UInt8(chainID.minimalBytes.count)] + chainID.minimalBytes + address.bytes }
    /// The tag of the entry that holds the account's `Nonces`.
    var tag: JournalTag { TagSpace.sendingAccount.tag(bytes) }

    /// The tag of the entry that holds the record of the send that has this nonce, or last had it.
    func tag(of nonce: UInt64) -> JournalTag { tag + nonce.bigEndianBytes }

    var stored: JSON { [.string(chainID.description), .prefixedHex(address.bytes)] }
}

extension SendingAccount {
    init(stored field: JSONField) throws {
        let parts = try field.map { $0 }
        guard parts.count == 2 else { throw field.reject("is no account", hint: "give a chain and an address") }
        try self.init(chainID: parts[0].quantity(), address: parts[1].address())
    }
}

/// The part of a request's record that only a send has.
struct SendRecord: Sendable {
    /// One signed transaction at the send's nonce.
    struct Attempt: Sendable {
        let hash: String
        /// The journal entry that holds its bytes, encrypted.
        let entry: Int
        /// When it was signed, by the journal's clock.
        let time: Int
        let isCancel: Bool
        /// Whether it is a cancellation that the operator signed during a freeze, which must not hold it back.
        var passesFreeze: Bool = false
    }

    /// Where one of the attempts was mined.
    struct Inclusion: Equatable, Sendable {
        let hash: String
        let block: UInt64
        let blockHash: String
        let succeeded: Bool?
    }

    /// Whether the caller has been given the hash.
    enum Answer: String, CaseIterable {
        case pending, given, lost
    }

    let account: SendingAccount
    let nonce: UInt64
    /// Oldest first.
    var attempts: [Attempt] = []
    /// Once this is set the send can no longer fail. It is set before the hash is given out, and before the bytes are
    /// sent a second time.
    var isPromised: Bool = false
    /// Whether the nonce goes to the next send if this one fails. It does not if the client chose a nonce that a
    /// transaction from outside Coffer may hold.
    var freesNonce: Bool = false
    var answer: Answer = .pending
    /// The random name of the `EthereumSend` whose caller is to be given the hash.
    var caller: String = ""
    var inclusion: Inclusion?
    /// Why it cannot be mined, or why it failed.
    var stuck: String?
    /// The base fee that it was stuck under, for a speed-up that has no node to ask.
    var baseFee: UInt256?
}

extension SendRecord {
    var stored: JSON {
        let attempts = attempts.map { attempt in
            JSON.members([
                "hash": .string(attempt.hash), "entry": .integer(attempt.entry), "time": .integer(attempt.time),
                "cancel": attempt.isCancel ? true : nil, "passesFreeze": attempt.passesFreeze ? true : nil,
            ])
        }
        let inclusion = inclusion.map { inclusion in
            JSON.members([
                "hash": .string(inclusion.hash), "block": .integer(inclusion.block),
                "blockHash": .string(inclusion.blockHash), "succeeded": inclusion.succeeded.map(JSON.bool),
            ])
        }
        return .members([
            "account": account.stored, "nonce": .integer(nonce), "attempts": .array(attempts),
            "promised": .bool(isPromised), "freesNonce": .bool(freesNonce), "answer": .string(answer.rawValue),
            "caller": .string(caller), "inclusion": inclusion, "stuck": stuck.map(JSON.string),
            "baseFee": baseFee.map { .string($0.description) },
        ])
    }

    init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            account: SendingAccount(stored: fields.required("account")), nonce: fields.required("nonce").integer())
        attempts = try fields.required("attempts").map { field in
            let attempt = try field.object()
            return try Attempt(
                hash: attempt.required("hash").string(), entry: attempt.required("entry").integer(),
                time: attempt.required("time").integer(), isCancel: attempt["cancel"] != nil,
                passesFreeze: attempt["passesFreeze"] != nil)
        }
        guard !attempts.isEmpty else { throw field.reject("has no attempts", hint: "give one") }
        inclusion = try fields["inclusion"].map { field in
            let inclusion = try field.object()
            return try Inclusion(
                hash: inclusion.required("hash").string(), block: inclusion.required("block").integer(),
                blockHash: inclusion.required("blockHash").string(), succeeded: inclusion["succeeded"]?.bool())
        }
        (isPromised, freesNonce) = (try fields.required("promised").bool(), try fields.required("freesNonce").bool())
        (answer, caller) = (try fields.required("answer").choice(), try fields.required("caller").string())
        (stuck, baseFee) = (try fields["stuck"]?.string(), try fields["baseFee"]?.quantity())
    }

    var newest: Attempt { attempts[attempts.count - 1] }
    var isCancellationMined: Bool { attempts.contains { $0.isCancel && $0.hash == inclusion?.hash } }
}
