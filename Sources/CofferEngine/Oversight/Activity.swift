import CofferEncoding
import CofferJournal
import CofferSystem

/// How many requests were signed and refused in each of the last 24 hours.
///
/// It is folded from the journal and kept in its checkpoints, so it costs the same to read however busy the day was.
struct Activity: JournalState {
    private struct Hour {
        /// Whole hours since 1970.
        let number: Int
        var signed: Int = 0
        var refused: Int = 0
    }

    private static let hourMilliseconds: Int = 3_600_000
    private static let hoursKept: Int = 24

    var head: JournalHead = .empty
    /// Only those in which something happened.
    private var hours: [Hour] = []

    var size: Int { hours.count }

    var checkpoint: [JSON.Member] {
        [JSON.Member("activity", .array(hours.map { .array([$0.number, $0.signed, $0.refused].map(JSON.integer)) }))]
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        hours =
            try checkpoint["activity"]?.map { field in
                let numbers: [Int] = try field.map { try $0.integer() }
                guard numbers.count == 3 else {
                    throw field.reject("is not three numbers", hint: "restore the journal")
                }
                return Hour(number: numbers[0], signed: numbers[1], refused: numbers[2])
            } ?? []
    }

    mutating func apply(_ entry: JournalEntry) throws {
        guard entry.outcome != .done else { return }
        let number = entry.earliestTime / Self.hourMilliseconds
        if !hours.contains(where: { $0.number == number }) {
            hours = hours.suffix(Self.hoursKept) + [Hour(number: number)]
        }
        guard let index = hours.lastIndex(where: { $0.number == number }) else { return }
        if entry.outcome == .signed {
            hours[index].signed += 1
        } else {
            // Past a rate, one entry stands for many refusals.
            hours[index].refused += try entry.read { try $0["refusals"]?.integer() } ?? 1
        }
    }

    /// The hours of the day that ends now, oldest first.
    func json(at time: JournalTime) -> JSON {
        let now = time.wall / Self.hourMilliseconds
        let day = hours.filter { (0..<Self.hoursKept).contains(now - $0.number) }.sorted { $0.number < $1.number }
        return .array(
            day.map { hour -> JSON in
                [
                    "start": .string(WallClock.timestamp(hour.number * Self.hourMilliseconds)),
                    "signed": .integer(hour.signed), "refused": .integer(hour.refused),
                ]
            })
    }
}
