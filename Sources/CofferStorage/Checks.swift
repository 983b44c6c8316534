import CofferEncoding

// The errors and checks that all back ends share.

extension CofferError {
    static func damagedStore(_ message: String) -> CofferError {
        CofferError(.damaged, message, advice: "keep the store as it is, and \(.restore) into a new wallet")
    }

    static func newerSchema(of store: String, version: Int) -> CofferError {
        CofferError(
            .damaged, "\(store) has schema version \(version), which comes from a newer Coffer",
            hint: "upgrade Coffer; nothing was changed")
    }

    static func busy(_ store: String) -> CofferError {
        CofferError(
            .failed, "another process has kept \(store) locked for too long",
            hint: "look for a suspended command or an open database shell, then try again")
    }

    static func missingRow(_ sequence: Int) -> CofferError {
        damagedStore("the journal's index leads to entry \(sequence), which is missing")
    }
}

extension String {
    /// Compares by UTF-8 bytes, as the databases do. Swift's `<` gives another order outside ASCII.
    func precedes(_ other: String) -> Bool { utf8.lexicographicallyPrecedes(other.utf8) }
}

extension [Item] {
    /// Returns the page, or throws if its accounts are not in ascending order, which could make paging loop for ever.
    func checkedAscending(after account: String) throws -> [Item] {
        var previous = account
        for item in self {
            guard previous.precedes(item.name.account) else {
                throw CofferError.damagedStore("the keychain lists \(item.name.account.quoted) out of order")
            }
            previous = item.name.account
        }
        return self
    }
}

extension ItemChange {
    package var name: ItemName {
        switch self {
        case .put(let item): item.name
        case .remove(let name): name
        }
    }
}

extension JournalBatch {
    /// Throws if the batch would leave a gap in the sequence numbers, or has a tag for a row that does not exist.
    func check(following last: JournalRow?) throws {
        var end = last?.sequence ?? 0
        if removedRows.contains(where: { $0 >= max(end, 1) }) { throw Self.mistake("its last entry cannot be removed") }
        for row in rows {
            guard end < Int.max, row.sequence == end + 1 else {
                throw Self.mistake("entry \(row.sequence) does not follow entry \(end)")
            }
            end += 1
        }
        if let stray = tags.first(where: { $0.sequence < 1 || $0.sequence > end }) {
            throw Self.mistake("there is no entry \(stray.sequence) to tag")
        }
    }

    private static func mistake(_ reason: String) -> CofferError {
        CofferError(.failed, "cannot append to the journal: \(reason)", advice: "\(.verifyJournal)")
    }
}
