import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

// What each kind of request compares under an idempotency key, and what it keeps.

extension EthereumRequest: RepeatableRequest {
    package var terms: JSON {
        [
            .string(Payload.journalAction), .prefixedHex(payload.digest.bytes),
            (account.address ?? payload.from).map(JSON.address) ?? .null, account.reference.map(JSON.string) ?? .null,
            account.path.map { .string($0.description) } ?? .null,
        ]
    }

    package func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<Payload.Signed> {
        try context.sign(self, claiming: claim, keeping: kept)
    }

    func kept(of signed: [Payload.Signed]) -> [UInt8] { Payload.signature(of: signed[0]).bytes }

    package func output(kept: [UInt8], in context: RequestContext) throws -> Payload.Signed {
        let signature = try EthereumSignature(bytes: kept)
        guard let signer = signature.signer(of: payload.digest) else {
            throw CofferError.damaged("the signature that was kept for this request is invalid")
        }
        return payload.signed(with: signature, by: signer)
    }
}

extension PSBTRequest: RepeatableRequest {
    /// The signed PSBT goes into one journal entry.
    private static let keptLimit: SizeLimit = SizeLimit("a PSBT with an idempotency key", mebibytes: 4)

    package var terms: JSON {
        [
            .string(JournalAction.bitcoinSign.name), .string(SHA256.hash(psbt.bytes).description), .string(reference),
            options.network.map { .string($0.rawValue) } ?? .null, .bool(options.completion == .signOnly),
        ]
    }

    package func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<SignedPSBT> {
        try Self.keptLimit.check(psbt.bytes.count)
        return try context.sign(self, claiming: claim) { signed in
            let kept: JSON = [
                "psbt": .string(signed[0].psbt.description), "txid": .string(signed[0].transactionID),
                "inputs": .array(signed[0].signedInputs.map(JSON.integer)),
            ]
            return kept.bytes
        }
    }

    package func output(kept: [UInt8], in context: RequestContext) throws -> SignedPSBT {
        let fields = try JSONField(kept.withUnsafeBytes { try JSON(utf8: $0) }).object()
        return try SignedPSBT(
            psbt: PSBT(parsing: fields.required("psbt").string()),
            intent: context.engine.review(psbt, for: reference, network: options.network).intent,
            signedInputs: fields.required("inputs").map { try $0.integer() },
            transactionID: fields.required("txid").string())
    }
}

extension NewKeyRequest: RepeatableRequest {
    package var terms: JSON {
        [.string(JournalAction.keyNew.name), .string(name), .string(kind.rawValue), .bool(isExportable)]
    }

    /// The keychain and the journal share no transaction. So an entry first notes that the name was free, and a retry
    /// that finds this note and the key knows that the key is its own.
    package func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<Key> {
        let existing = { try? KeyRequest(name).perform(in: context) }
        var isNoted = { try claim.requireFree(in: context.journal).map(claim.matches) == true }
        if existing() == nil, try !isNoted() {
            let note = JournalDraft(.requestUpdate, keyName: try checkedName(name, of: "key"), by: context.principal)
            // A request that is refused must leave no note, or it could fill the disk.
            _ = try RequestOperation(.keyNew).refusing(context.principal) {
                try allowingRule(in: context.records.snapshot(), context: context)
            }
            try context.journal.append(AppendRequest([note], preconditions: [claim]))
            isNoted = { true }
        }
        let key: Key
        do {
            key = try perform(in: context)
        } catch let error as CofferError where error.code == .exists {
            guard try isNoted(), let found = existing(), try isMadeByCaller(found, in: context) else { throw error }
            key = found
        }
        return try context.keep(key, as: Array(key.reference.utf8), of: name, claiming: claim)
    }

    package func output(kept: [UInt8], in context: RequestContext) throws -> Key {
        try KeyRequest(String(decoding: kept, as: UTF8.self)).perform(in: context)
    }

    /// A key with no entry was made by a process that stopped before it could write one.
    private func isMadeByCaller(_ key: Key, in context: RequestContext) throws -> Bool {
        let entry = try context.journal.reader.newestEntry(tagged: TagSpace.key.tag(Array(key.reference.utf8)))
        return key.kind == kind && key.isExportable == isExportable
            && entry.map { $0.action == JournalAction.keyNew.name && $0.client == context.principal.client } ?? true
    }
}

/// A listing of addresses that follow one another on a branch.
package protocol AddressListing: ListingRequest where Element == GivenAddress<Address> {
    associatedtype Address: Sendable, CustomStringConvertible

    var terms: JSON { get }
    /// The key whose addresses they are, if it is named.
    var keyReference: String? { get }

    func address(parsing text: String) throws -> Address
}

/// Asks for all the addresses of a listing at once, with the index of the first.
///
/// If a process stops between recording addresses and keeping them under their key, nobody has seen them, and the retry
/// gets the next ones.
package struct AddressesRequest<Listing: AddressListing>: RepeatableRequest {
    package typealias Output = (index: Int, addresses: [Listing.Address])

    private let listing: Listing

    package init(_ listing: Listing) {
        self.listing = listing
    }

    package var terms: JSON { [.string(JournalAction.deriveAddresses.name), listing.terms] }

    package func perform(in context: RequestContext) throws -> Output {
        var given: [GivenAddress<Listing.Address>] = []
        try listing.forEach(in: context) { given.append($0) }
        return (given[0].index, given.map(\.address))
    }

    package func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<Output> {
        let given = try perform(in: context)
        let kept: JSON = ["index": .integer(given.index), "addresses": .strings(given.addresses.map(\.description))]
        let name = try listing.keyReference.map { try KeyReference(parsing: $0).name }
        return try context.keep(given, as: kept.bytes, of: name, claiming: claim)
    }

    package func output(kept: [UInt8], in context: RequestContext) throws -> Output {
        let fields = try JSONField(kept.withUnsafeBytes { try JSON(utf8: $0) }).object()
        return try (
            fields.required("index").integer(), fields.required("addresses").map { try $0.parsed(by: listing.address) }
        )
    }
}

extension EthereumAddressRequest: AddressListing {
    package var keyReference: String? { reference }

    package var terms: JSON {
        let start =
            switch start {
            case .first: "first"
            case .next: "next"
            case .path(let path): path.description
            }
        return ["ethereum", .string(reference), .string(start), .integer(count)]
    }

    package func address(parsing text: String) throws -> EthereumAddress { try EthereumAddress(parsing: text) }
}

extension BitcoinAddressRequest: AddressListing {
    package var keyReference: String? { if case .key(let reference, _, _) = branch.source { reference } else { nil } }

    package var terms: JSON {
        let source: JSON =
            switch branch.source {
            case .key(let reference, let type, let account):
                [.string(reference), .string((type ?? .p2wpkh).rawValue), .integer(account)]
            case .descriptor(let label): .string(label)
            }
        return [
            .string(network.rawValue), source, .bool(branch.isChange), start.index.map(JSON.integer) ?? .null,
            .integer(count),
        ]
    }

    package func address(parsing text: String) throws -> BitcoinAddress {
        try BitcoinAddress(parsing: text, network: network)
    }
}
