import CofferEncoding
import CofferStorage
import CofferTestSupport
import Testing

/// What `Keychain` promises, on every back end.
struct KeychainConformance {
    @Test(.enabled(if: BackEnd.postgresql.isAvailable || isCI, "needs the trait Postgres and scripts/with-services"))
    func `PostgreSQL joins the conformance suites`() {
        #expect(BackEnd.available.contains(.postgresql))
    }

    @Test(
        .enabled(
            if: BackEnd.secretService.isAvailable || isCI, "needs the trait SecretService and scripts/with-services"))
    func `the Secret Service joins the conformance suites`() {
        #expect(BackEnd.available.contains(.secretService))
    }

    @Test(arguments: BackEnd.available)
    func `a read answers each name in order, with nil for one that is absent`(backEnd: BackEnd) throws {
        try backEnd.withStorage { storage, _ in
            try storage.keychain.put(item("a", "1"), item("b", "2"), item("a", "3", in: "coffer.other"))
            let names = [name("b"), name("A"), name("a"), name("b"), name("a", in: "coffer.other")]
            #expect(try storage.keychain.read(names) == [[0x32], nil, [0x31], [0x32], [0x33]])
            #expect(try storage.keychain.read([]).isEmpty)
        }
    }

    @Test(arguments: BackEnd.lasting)
    func `a stamp stays while nothing is written, and changes with every write of its item`(backEnd: BackEnd) throws {
        try backEnd.withStorage { storage, reopen in
            let (start, other) = (String(repeating: "x", count: 100_000), try reopen().keychain)
            try storage.keychain.put(item("a", start + "1"))
            guard let first = try storage.keychain.stamp(of: name("a")) else {
                return #expect(backEnd == .secretService)
            }
            #expect(try storage.keychain.stamp(of: name("a")) == first)
            var seen: Set<[UInt8]?> = [first]
            for change in [ItemChange.put(item("a", start + "2")), .remove(name("a")), .put(item("a", start + "3"))] {
                #expect(try other.write([change], expecting: []))
                #expect(try seen.insert(storage.keychain.stamp(of: name("a"))).inserted)
            }
        }
    }

    @Test(arguments: BackEnd.available)
    func `any bytes come back as they were, from none to megabytes`(backEnd: BackEnd) throws {
        try backEnd.withStorage { storage, reopen in
            let large = Array([[UInt8]](repeating: Array(0...250), count: 10_000).joined())
            for data in [[], [0], Array(0...255), large] {
                let item = Item(name: name("bytes"), label: "clé \(data.count)", data: data)
                try storage.keychain.put(item)
                #expect(try reopen().keychain.list(service: "coffer.key", after: "", limit: 9) == [item])
                #expect(
                    try storage.keychain.write([.remove(item.name)], expecting: [Expectation(item.name, holds: data)]))
            }
        }
    }

    @Test(arguments: BackEnd.available)
    func `names are plain text, and are listed in the order of their bytes`(backEnd: BackEnd) throws {
        let accounts = [
            " ", "\"{,}\"", "%", "'; DROP TABLE item; --", "10", "9", "B", "NULL", "\\", "_", "a", "a b", "a-c", "ab",
            "~",
        ]
        try backEnd.withStorage { storage, _ in
            try storage.keychain.put(accounts.reversed().map { item($0, $0) } + [item("0", in: "coffer.key2")])
            var pages: [[Item]] = []
            try storage.keychain.forEachPage(of: "coffer.key", size: 4) { pages.append($0) }
            #expect(pages.map(\.count) == [4, 4, 4, 3])
            #expect(Array(pages.joined()) == accounts.map { item($0, $0) })
            #expect(try storage.keychain.count(service: "coffer.key") == 15)
            #expect(try storage.keychain.count(service: "coffer.%") == 0)
            #expect(try storage.keychain.list(service: "coffer.key", after: "aa", limit: .max).count == 2)
            #expect(try storage.keychain.list(service: "coffer.key", after: "", limit: 0).isEmpty)
        }
    }

    @Test(arguments: BackEnd.available)
    func `a write with a failed expectation changes nothing`(backEnd: BackEnd) throws {
        try backEnd.withStorage { storage, _ in
            try storage.keychain.put(item("a", "1"), item("empty", ""))
            let holds = [Expectation(name("a"), holds: [0x31]), Expectation(name("b"), holds: nil)]
            let changes = [ItemChange.put(item("b")), .remove(name("a"))]
            for (account, data) in [("a", nil), ("a", [0x32]), ("a", [0x31, 0]), ("b", []), ("empty", nil)]
                as [(String, [UInt8]?)]
            {
                #expect(
                    try !storage.keychain.write(changes, expecting: holds + [Expectation(name(account), holds: data)]))
            }
            #expect(try storage.keychain.read([name("a"), name("b")]) == [[0x31], nil])
            #expect(try storage.keychain.write(changes, expecting: holds))
            #expect(try storage.keychain.read([name("a"), name("b")]) == [nil, item("b").data])
        }
    }

    @Test(arguments: BackEnd.available)
    func `random changes leave what they would in a dictionary`(backEnd: BackEnd) throws {
        var random = SeededRandom(seed: 9)
        var model: [String: Item] = [:]
        try backEnd.withStorage { storage, _ in
            for round in 0..<12 {
                let changes = (0..<random.int(0...10)).map { step -> ItemChange in
                    let account = "k\(random.int(0...4))"
                    model[account] = random.int(0...2) == 0 ? nil : item(account, "\(round).\(step)")
                    return model[account].map(ItemChange.put) ?? .remove(name(account))
                }
                #expect(try storage.keychain.write(changes, expecting: []))
                if round % 4 == 0 { try storage.keychain.scrub() }
                let listed = try storage.keychain.list(service: "coffer.key", after: "", limit: 9)
                #expect(listed == model.keys.sorted().compactMap { model[$0] })
            }
        }
    }

    @Test(arguments: BackEnd.available)
    func `racing writers lose no update, and readers see none half made`(backEnd: BackEnd) throws {
        try backEnd.withStorage { storage, reopen in
            let keychains = [storage.keychain, try reopen().keychain]
            let threads = backEnd == .secretService ? 4 : 16
            try storage.keychain.put(item("a", "0"), item("b", "0"))
            try onThreads(threads) { index in
                let keychain = keychains[index % 2]
                var wins = 0
                while wins < 4 {
                    let seen = try keychain.read([name("a"), name("b")])
                    try #require(seen[0] == seen[1])
                    let next = try #require(Int(String(decoding: seen[0] ?? [], as: UTF8.self))) + 1
                    let changes = [ItemChange.put(item("a", "\(next)")), .put(item("b", "\(next)"))]
                    if try keychain.write(changes, expecting: [Expectation(name("a"), holds: seen[0])]) { wins += 1 }
                }
            }
            #expect(try storage.keychain.text("b") == "\(threads * 4)")
        }
    }

    @Test(arguments: BackEnd.available)
    func `erasing one wallet empties it, and leaves another whole`(backEnd: BackEnd) throws {
        try backEnd.withStorage { erased, _ in
            try backEnd.withStorage { kept, _ in
                for (storage, data) in [(erased, "erased"), (kept, "kept")] {
                    try storage.keychain.put(item("a", data), item(data), item("m", in: "coffer.manifest"))
                    try storage.journal.appendNext(tag: [1])
                }
                #expect(try erased.keychain.write([.remove(name("kept"))], expecting: []))
                #expect(try erased.keychain.text("a") == "erased")
                try erased.erase()
                #expect(try erased.keychain.count(service: "coffer.key") == 0)
                #expect(try erased.keychain.count(service: "coffer.manifest") == 0)
                #expect(try erased.journal.last() == nil)
                #expect(try erased.journal.rows(after: 0, limit: 9).isEmpty)
                #expect(try erased.journal.newestRows(tagged: [[1]]) == [nil])
                #expect(
                    try kept.keychain.list(service: "coffer.key", after: "", limit: 9) == [
                        item("a", "kept"), item("kept"),
                    ])
                #expect(try kept.journal.newestRows(tagged: [[1]]) == [row(1)])
            }
        }
    }
}
