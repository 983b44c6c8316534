import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

/// Checks the counter of a verified assertion, as its entry is appended.
///
/// An authenticator that counts its signatures never counts back, so one that seems to has been copied. The journal
/// keeps each passkey's last count.
struct PasskeyCounter: AppendPrecondition {
    let tags: [JournalTag]
    private let passkey: Passkey
    private let counter: Int

    init(of passkey: Passkey, in assertion: PasskeyAssertion) {
        (self.passkey, counter) = (passkey, assertion.counter)
        tags = [TagSpace.passkeyCounter.tag(Array(SHA256.hash(passkey.key.x963).bytes.prefix(16)))]
    }

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        let last: Int? = try commit.newestEntry(tagged: tags[0])?.read { try $0["passkeyCounter"]?.integer() }
        if let last, counter <= last {
            throw CofferError(
                .refused, "the passkey's counter did not go up, so its answer is old or it has been copied",
                hint: "try again, and if this stays, tell an admin")
        }
        drafts[0].annotations.append(JSON.Member("passkey", .string(passkey.fingerprint)))
        guard counter > 0 else { return }
        drafts[0].annotations.append(JSON.Member("passkeyCounter", .integer(counter)))
        drafts[0].tags += tags
    }
}
