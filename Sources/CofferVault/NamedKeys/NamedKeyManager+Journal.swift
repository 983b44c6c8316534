import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferRecords

// Exports of the journal are signed by a named key whose name is reserved, and which signs nothing else.
extension NamedKeyManager {
    private static let journalKeyPrefix: String = "coffer.journal."

    /// The first such key that this machine can use, made now if there is none. So it stays the same through rotations,
    /// and a machine with a device of its own, or a wallet that was restored without its device, gets the next.
    package func journalKey() throws -> NamedKey {
        var number = 1
        while true {
            let name = Self.journalKeyPrefix + String(number)
            if try records.read(NamedKeyRecord.self, name).value?.made == nil {
                do {
                    return try makeKey(named: name, for: .sign)
                } catch let error as CofferError where error.code == .exists {
                    // Another process has just made it.
                }
            }
            let (key, record) = try namedKeyRecord(name)
            if try key.purpose == .sign && availability(of: record) == .available { return key }
            number += 1
        }
    }

    func requireUnreserved(_ name: String) throws {
        guard name.hasPrefix(Self.journalKeyPrefix) else { return }
        throw CofferError(
            .refused, "P-256 keys whose names begin with \(Self.journalKeyPrefix) sign only exports of the journal",
            hint: "use another name")
    }
}
