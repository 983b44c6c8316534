/// One entry as a journal stores it: opaque bytes at a position.
package struct JournalRow: Hashable, Sendable {
    /// The row's position, counted from 1 with no gaps.
    package let sequence: Int
    package let data: [UInt8]

    package init(sequence: Int, data: [UInt8]) {
        self.sequence = sequence
        self.data = data
    }
}

/// An index key: a short byte string that finds the newest row that was appended with it.
package typealias JournalTag = [UInt8]

/// A tag, and the sequence number of the row that it leads to.
package typealias TaggedRow = (tag: JournalTag, sequence: Int)

package protocol JournalReader {
    func last() throws -> JournalRow?

    /// Up to `limit` rows with a greater sequence number, in order.
    func rows(after sequence: Int, limit: Int) throws -> [JournalRow]

    /// For each tag, in order, the newest row that has it, or nil.
    func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?]

    /// For each tag, in order, whether the index has it.
    func holds(_ tags: [JournalTag]) throws -> [Bool]

    /// Up to `limit` tags from `low` to `high`, both included, in the order of their bytes or its reverse.
    func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws -> [TaggedRow]

    /// The database server's own clock, in milliseconds since 1970; nil for a store that has no server.
    func serverTime() throws -> Int?
}

extension JournalReader {
    package func serverTime() throws -> Int? { nil }
}

/// Rows to append in one commit, and the tags to point at them. If a tag appears twice, the later one wins.
package struct JournalBatch: Sendable {
    package var rows: [JournalRow]
    package var tags: [TaggedRow]
    /// What archiving takes away. A tag that has come to lead to another row stays.
    let removedRows: [Int]
    let removedTags: [TaggedRow]

    package init(
        rows: [JournalRow] = [], tags: [TaggedRow] = [], removedRows: [Int] = [], removedTags: [TaggedRow] = []
    ) {
        (self.rows, self.tags) = (rows, tags)
        (self.removedRows, self.removedTags) = (removedRows, removedTags)
    }
}

/// One wallet's log, which threads and processes share. The store is not trusted, so callers must
/// authenticate what they read.
package protocol JournalStore: JournalReader, Sendable {
    /// Takes the lock that every appender shares, asks `makeBatch` what to append, and commits all of it or none.
    ///
    /// `makeBatch` is given the last row and a reader, which both see every earlier commit. It runs at most once, and
    /// may read the wallet's keychain. When this returns, the rows are durable. If it throws, they may or may not have
    /// been stored.
    func append(_ makeBatch: (_ last: JournalRow?, _ reader: any JournalReader) throws -> JournalBatch) throws

    /// Gives the room of removed rows back to the file system, if that is the store's job and holds up appends only briefly.
    func compact() throws
}

extension JournalStore {
    package func compact() throws {}
}
