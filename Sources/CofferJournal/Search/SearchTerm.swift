import CofferEncoding
import CofferStorage

/// A value that entries can be found by, such as one client's name, as the store's index knows it.
///
/// The index holds one tag for each term in each block of entries. So a term that most entries have costs a commit
/// almost nothing, and a search reads only the blocks that have all its terms. A term is a short hash, and two values
/// that share one only make a search read more.
struct SearchTerm: Hashable, Sendable {
    /// The members of an entry that are indexed.
    enum Field: String {
        case action, outcome, key, client, hash
        case requestID = "requestId"

        /// A hash is the same in either case, and with or without its `0x`.
        func normalized(_ text: String) -> [UInt8] {
            guard self == .hash else { return Array(text.utf8) }
            let lowered = text.utf8.map { $0 | 0x20 }
            return lowered.starts(with: "0x".utf8) ? Array(lowered.dropFirst(2)) : lowered
        }
    }

    /// How many entries share their tags. It is part of the stored format.
    static let blockSize: Int = 64

    private let digest: UInt64

    init(_ field: Field, _ text: String) {
        // This is FNV-1a.
        var digest: UInt64 = 0xCBF2_9CE4_8422_2325
        for byte in field.rawValue.utf8 { digest = (digest ^ UInt64(byte)) &* 0x100_0000_01B3 }
        for byte in field.normalized(text) { digest = (digest ^ UInt64(byte)) &* 0x100_0000_01B3 }
        self.digest = digest
    }

    static func all(in members: [JSON.Member]) -> [SearchTerm] {
        members.compactMap { member in
            guard case .string(let text) = member.value, let field = Field(rawValue: member.name) else { return nil }
            return SearchTerm(field, text)
        }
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
