import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

/// What `Vault.verify` went through.
package struct VerificationReport: Sendable {
    /// The items whose MACs were checked.
    package internal(set) var itemCount: Int = 0
    /// The keys, counting each version, that were unwrapped and matched their public keys.
    package internal(set) var keyCount: Int = 0
    /// The journal entries that were checked.
    package internal(set) var journalEntryCount: Int = 0
    /// What is wrong, up to the first hundred things. Empty for a sound wallet.
    package private(set) var problems: [CofferError] = []

    /// Notes damage and goes on. Any other failure ends the verification.
    package mutating func check(_ body: (inout VerificationReport) throws -> Void) throws {
        do {
            try body(&self)
        } catch let error as CofferError where error.code == .damaged {
            if problems.count < 100, !problems.contains(error) { problems.append(error) }
        }
    }
}

extension Vault {
    /// Checks every item and the journal, and opens every key. Damage is reported, not thrown, so that all of it is seen.
    package func verify(progress: ProgressHandler? = nil) throws -> VerificationReport {
        var report = VerificationReport()
        let before = try records.snapshot().manifest
        let kinds = ItemKind.allCases
        let total = try kinds.reduce(0) { $0 + (try records.keychain.count(service: $1.service)) }
        var keysInBackup = 0
        for kind in kinds {
            try report.check { report in
                try records.keychain.forEachPage(of: kind.service) { page in
                    let results = try Parallel.map(page) { item in Result { try verify(item, of: kind) } }
                    for result in results {
                        try report.check { report in
                            guard let record = try result.get() else { return }
                            report.keyCount += 1
                            if record.generation < before.backup.generation { keysInBackup += 1 }
                        }
                    }
                    report.itemCount += page.count
                    progress?(min(report.itemCount, total), total)
                }
            }
        }

        // A MAC cannot show that an item is gone. The manifest, the last backup and the journal each know of some keys.
        let snapshot = try records.snapshot()
        if report.problems.isEmpty, snapshot.manifest.backup == before.backup, keysInBackup < before.backup.keyCount {
            try report.check { _ in
                throw CofferError.damaged(
                    "the keychain has lost \((before.backup.keyCount - keysInBackup).counted("key")) that the last backup holds"
                )
            }
        }
        for (name, history) in snapshot.manifest.histories {
            for version in history.versions { try report.check { _ in try requireItem(name, version, in: snapshot) } }
        }
        for name in snapshot.manifest.lists.keys.sorted() {
            try report.check { _ in
                try records.withSnapshot { try AddressLists(in: records).verify(name, in: $0.manifest) }
            }
        }
        var rangeEnds: [String: Int] = [:]
        func compare(_ entry: JournalEntry, in report: inout VerificationReport) throws {
            if let (account, end) = try entry.givenAddresses() {
                rangeEnds[account] = max(end, rangeEnds[account] ?? 0)
            }
            guard entry.outcome == .done, let name = entry.key,
                let version = try? entry.content["keyVersion"].map({ try JSONField($0).integer(Int.self) })
            else { return }
            try report.check { _ in
                try requireItem(name, version, publicKey: entry.content["publicKey"]?.string, in: snapshot)
            }
        }
        try report.check { report in
            try journal.reader.forEachRetainedEntry(through: journal.reader.start()) { try compare($0, in: &report) }
            _ = try journal.verify { entry in
                report.journalEntryCount += 1
                try report.check { _ in try requireRequestTags(of: entry) }
                try compare(entry, in: &report)
            }
        }
        for (account, end) in rangeEnds { try report.check { _ in try requireRange(account, toReach: end) } }
        return report
    }

    /// An idempotency key that the store's index has lost would let its request be carried out a second time.
    private func requireRequestTags(of entry: JournalEntry) throws {
        guard let id = entry.content["request"]?.string.flatMap(Hex.decode), entry.content["record"] != nil else {
            return
        }
        let tags =
            [TagSpace.request.tag(id)]
            + [entry.content["receipt"]?["tag"]?.string.flatMap(Hex.decode)].compactMap { $0 }
        guard try journal.reader.entries(tagged: tags).contains(where: { $0?.head.sequence ?? 0 < entry.head.sequence })
        else { return }
        throw CofferError.damaged(
            "the journal's index has lost the request \(id.hex) of entry \(entry.head.sequence), so a retry could be paid again"
        )
    }

    private func requireRange(_ account: String, toReach end: Int) throws {
        guard try records.read(RangeRecord.self, account).value?.next ?? 0 < end else { return }
        throw CofferError(
            .damaged, "the range \"\(account)\" ends before index \(end - 1), which a client was given",
            hint: "an old range was put back: ask for the address at that index, which mends it")
    }

    /// Returns the record if the item is a key that the wallet has.
    private func verify(_ item: Item, of kind: ItemKind) throws -> KeyRecord? {
        try records.authentication.checkFormat(of: item)
        guard kind == .key else { return nil }
        return try records.withSnapshot { snapshot in
            // Read again after the snapshot, in case a rotation has passed since the listing.
            guard
                let record = try records.read(KeyRecord.self, item.name.account).value.flatMap(
                    snapshot.manifest.applied)
            else { return nil }
            if let lacking = snapshot.manifest.enclaveKeys.first(where: {
                $0.isActive && record.envelope(for: $0.id) == nil
            }) {
                throw CofferError.damaged(
                    "the key \(record.key.reference) has no envelope for the enclave key \(lacking.id): its item is an old one"
                )
            }
            try record.prove(with: access.enclaveKey(for: snapshot), walletID: records.authentication.walletID)
            return record
        }
    }

    private func requireItem(_ name: String, _ version: Int, publicKey: String? = nil, in snapshot: Snapshot) throws {
        guard snapshot.manifest.history(of: name).has(version) else { return }
        guard let key = try records.read(KeyRecord.self, "\(name)@\(version)").value?.key else {
            if try records.snapshot().manifest.history(of: name).has(version) {
                throw CofferError.lostKey("\(name)@\(version)")
            }
            return
        }
        guard publicKey ?? key.publicKey.description == key.publicKey.description else {
            throw CofferError.damaged(
                "the key \(key.reference) is not the one that the journal saw made under that name")
        }
    }
}
