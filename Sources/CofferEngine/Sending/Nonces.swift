import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The nonces of one account on one chain, as the node and the journal have them together.
///
/// The entry of a signature takes the account's turn, and the entry of the node's answer ends it. A turn whose end is
/// never written, because the node or the signer fell silent, ends when the node shows the transaction or after
/// `patience`. Three tags lead to these entries: the last of the account, the last of its highest nonce, and the last
/// of each nonce.
struct Nonces {
    /// Another signer took the account's turn first.
    struct Overtaken: Error {}

    /// A nonce that is free as long as the account's last entry is still the one that was seen.
    ///
    /// One that the client chose waits for nobody, and is marked only once the node has accepted it: a replacement
    /// that is refused must not free the nonce.
    struct Turn {
        let nonce: UInt64
        /// Unless the nonce was chosen, the account's own tag comes first.
        fileprivate let tags: [JournalTag]
        fileprivate var lastSequence: Int?
        fileprivate var isChosen: Bool = false

        var taking: [any AppendPrecondition] {
            isChosen ? [] : [Tagging(tags: tags) { [lastSequence] in $0?.head.sequence == lastSequence }]
        }

        func ending(hash: String, isAccepted: Bool) -> [any AppendPrecondition] {
            guard !isChosen else { return isAccepted ? [Tagging(tags: tags) { _ in true }] : [] }
            return [Tagging(tags: tags) { $0?.hash == hash }]
        }
    }

    /// Tags an entry, if the newest entry under the first of the tags is still the expected one.
    private struct Tagging: AppendPrecondition {
        let tags: [JournalTag]
        let isExpected: @Sendable (JournalEntry?) -> Bool

        func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
            let newest = try commit.newestEntry(tagged: tags[0])
            guard isExpected(newest?.has(tags[0]) == true ? newest : nil) else { throw Overtaken() }
            drafts[0].annotations.append(JSON.Member("tags", .strings(tags.map(\.hex))))
            drafts[0].tags += tags
        }
    }

    private static let journalPauseMicroseconds: UInt32 = 2000
    /// While it waits, a signer looks at the journal this many times for each time that it asks the node.
    private static let looksPerQuestion: Int = 100

    private let account: EthereumAddress
    private let journal: Journal
    private let node: any EthereumNode
    private let lastTag: JournalTag

    init(of account: EthereumAddress, onChain chainID: UInt256, in journal: Journal, node: any EthereumNode) {
        self.account = account
        self.journal = journal
        self.node = node
        lastTag = TagSpace.send.tag([UInt8(chainID.minimalBytes.count)] + chainID.minimalBytes + account.bytes)
    }

    private var highestTag: JournalTag { lastTag + [0] }
    private func tag(of nonce: UInt64) -> JournalTag { lastTag + nonce.bigEndianBytes }

    func chosen(_ nonce: UInt64) -> Turn { Turn(nonce: nonce, tags: [tag(of: nonce)], isChosen: true) }

    /// Waits until no send is under way. Nil if `isWanted` ends first.
    ///
    /// One that has waited need not ask the node again, so it is quicker than the signer whose turn just ended.
    func nextTurn(while isWanted: () -> Bool) throws -> Turn? {
        while isWanted() {
            let count = try node.pendingCount(of: account)
            for _ in 0..<Self.looksPerQuestion {
                let found = try entries(tagged: [lastTag, highestTag, tag(of: count)])
                if let last = found[0], last.outcome == .signed, count <= last.nonce, isRecent(last) {
                    usleep(Self.journalPauseMicroseconds)
                    continue
                }
                let next = found[1].map { $0.outcome == .refused ? $0.nonce : $0.nonce + 1 } ?? 0
                var nonce = try count >= next || isLost(count, found[2]) ? count : next
                // Past the highest that was given out, only nonces that clients chose are taken.
                while nonce >= next, nonce < .max,
                    let entry = try entries(tagged: [tag(of: nonce)])[0],
                    try !isLost(nonce, entry)
                {
                    nonce += 1
                }
                let tags = [lastTag, tag(of: nonce)] + (nonce >= next ? [highestTag] : [])
                return isWanted() ? Turn(nonce: nonce, tags: tags, lastSequence: found[0]?.head.sequence) : nil
            }
        }
        return nil
    }

    private func entries(tagged tags: [JournalTag]) throws -> [JournalEntry?] {
        try zip(tags, journal.reader.entries(tagged: tags)).map { $1?.has($0) == true ? $1 : nil }
    }

    /// Whether the nonce that the node waits for will never come. If it is only slow to count, nothing is lost.
    private func isLost(_ nonce: UInt64, _ entry: JournalEntry?) throws -> Bool {
        // With no entry it was not given out here, and the count may only be old.
        guard let entry else { return try node.pendingCount(of: account) == nonce }
        guard entry.outcome != .refused, let hash = entry.hash else { return true }
        return try !isRecent(entry) && !node.has(transaction: hash)
    }

    /// Within twice the node's timeout: time enough to commit and send. A clock that was set back cannot stretch it.
    private func isRecent(_ entry: JournalEntry) -> Bool {
        .milliseconds(abs(WallClock.milliseconds - entry.milliseconds)) < node.timeout * 2
    }
}

extension JournalEntry {
    fileprivate var nonce: UInt64 { content["intent"]?["nonce"].flatMap { try? JSONField($0).integer() } ?? 0 }
}
