import CofferEncoding
import CofferStorage

/// A value that entries can be found by, such as one client's name, as the store's index knows it.
///
/// The index holds one tag for each term in each block of entries. So a term that most entries have costs a commit
/// almost nothing, and a search reads only the blocks that have all its terms. A term is a short hash, and two values
/// that share one only make a search read more.
///
/// Values that begin alike have terms that sort together. So a commit writes ids that begin with the time to a few
/// pages of the index, and not to a page each.
struct SearchTerm: Hashable, Sendable {
    /// The members of an entry that are indexed.
    enum Field: String {
        case action, outcome, key, client, hash
        /// The id that the client gave its request, or the one under which Coffer keeps a record of it.
        case requestID = "requestId"
        /// No member has this name. It stands for each address that a signed entry pays something to.
        case paid

        /// A hash or an address is the same in either case, and with or without its `0x`.
        func normalized(_ text: String) -> [UInt8] { reduceNormalized(text, into: []) { $0.append($1) } }

        fileprivate func reduceNormalized<Value>(_ text: String, into first: Value, _ add: (inout Value, UInt8) -> Void)
            -> Value
        {
            var text = text
            return text.withUTF8 { bytes in
                guard self == .hash || self == .paid else { return bytes.reduce(into: first, add) }
                return Hex.droppingPrefix(UnsafeRawBufferPointer(bytes)).reduce(into: first) { add(&$0, $1 | 0x20) }
            }
        }
    }

    /// How many entries share their tags. It is part of the stored format.
    static let blockSize: Int = 64

    /// How many bytes of a value decide where its term sorts. This too is part of the stored format.
    private static let stemLength: Int = 10

    /// Three bytes of the hash of the value's stem, and then five of the hash of the whole value.
    private let digest: UInt64

    init(_ field: Field, _ text: String) {
        // This is FNV-1a.
        func add(to hash: inout UInt64, byte: UInt8) { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01B3 }
        let name = field.rawValue.utf8.reduce(into: 0xCBF2_9CE4_8422_2325, add)
        let hashes = field.reduceNormalized(text, into: (stem: name, whole: name, count: 0)) { hashes, byte in
            add(to: &hashes.whole, byte: byte)
            hashes.count += 1
            if hashes.count <= Self.stemLength { hashes.stem = hashes.whole }
        }
        digest = hashes.stem << 40 | hashes.whole & 0xFF_FFFF_FFFF
    }

    static func all(in members: [JSON.Member]) -> [SearchTerm] {
        values(in: members).map { SearchTerm($0.field, $0.text) }
    }

    /// All that an entry with these members can be found by.
    static func values(in members: [JSON.Member]) -> [(field: Field, text: String)] {
        var values: [(field: Field, text: String)] = []
        values.reserveCapacity(8)
        for member in members {
            guard case .string(let text) = member.value,
                let field = member.isNamed("request") ? .requestID : Field(rawValue: member.name)
            else { continue }
            values.append((field, text))
        }
        if let intent = JSON.object(members)["intent"],
            values.contains(where: { $0 == (.outcome, JournalEntry.Outcome.signed.rawValue) })
        {
            values += payees(of: intent).map { (.paid, $0) }
        }
        return values
    }

    /// A transfer of nothing pays nobody, so it cannot make an address look familiar.
    private static func payees(of intent: JSON) -> [String] {
        if let parts = (intent["calls"] ?? intent["outputs"])?.array { return parts.flatMap(payees) }
        guard let amount = intent["amount"], amount != "0", amount != 0, intent["change"] != true,
            let to = intent["to"] ?? intent["address"]
        else { return [] }
        return (to.array ?? [to]).compactMap(\.string)
    }

    static func block(of sequence: Int) -> Int { sequence / blockSize }

    /// The tags of one term sort by their blocks.
    func tag(inBlock block: Int) -> JournalTag {
        JournalTag(unsafeUninitializedCapacity: 14) { tag, count in
            tag[0] = TagSpace.searchTerm.rawValue
            for index in 0..<8 { tag[8 - index] = UInt8(truncatingIfNeeded: digest >> (8 * index)) }
            for index in 0..<5 { tag[13 - index] = UInt8(truncatingIfNeeded: block >> (8 * index)) }
            count = 14
        }
    }

    static func block(of tag: JournalTag) -> Int { tag.suffix(5).reduce(0) { $0 << 8 | Int($1) } }
}

/// Gives the tags that entries add to the index, when it is shown them in order.
struct SearchIndexer: Sendable {
    private var block: Int = 0
    private var indexed: Set<SearchTerm> = []

    mutating func add(_ terms: [SearchTerm], at sequence: Int, to tags: inout [TaggedRow]) {
        if SearchTerm.block(of: sequence) != block {
            block = SearchTerm.block(of: sequence)
            indexed.removeAll(keepingCapacity: true)
        }
        for term in terms where indexed.insert(term).inserted { tags.append((term.tag(inBlock: block), sequence)) }
    }
}
