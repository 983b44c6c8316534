import CofferEncoding

/// Who must be present for a key in the Secure Enclave to work.
enum AppleAccess: String, Hashable, Sendable, CaseIterable {
    /// The user, by fingerprint, watch or password.
    case presence
    /// The user, by a finger that was enrolled when the key was made. Enrolling another makes the key unusable.
    case biometry
    /// Nobody needs to be present, once the Mac has been unlocked for the first time after starting.
    case background

    /// The options of `SecAccessControlCreateFlags` that Coffer uses.
    enum Flag: Sendable {
        case privateKeyUsage, userPresence, biometryCurrentSet
    }

    init(parsing text: String) throws {
        guard let access = text.isEmpty ? .presence : AppleAccess(rawValue: text.lowercased()) else {
            throw CofferError(
                .usage, "the Secure Enclave has no option \(text.quoted)",
                hint: "use apple:presence, apple:biometry or apple:background")
        }
        self = access
    }

    /// Without `privateKeyUsage` a key can do nothing, not even ECDH.
    var flags: [Flag] {
        switch self {
        case .presence: [.privateKeyUsage, .userPresence]
        case .biometry: [.privateKeyUsage, .biometryCurrentSet]
        case .background: [.privateKeyUsage]
        }
    }

    var worksWhileLocked: Bool { self == .background }
}

/// The stored form of a Secure Enclave key: the version (1), the length of `enrolment`, `enrolment`, and `key`.
struct AppleBlob: Equatable, Sendable {
    /// A hash of the fingers that were enrolled when the key was made; empty unless the key depends on them.
    let enrolment: [UInt8]
    /// CryptoKit's `dataRepresentation`, which only the Secure Enclave that made it can use.
    let key: [UInt8]

    private static let version: UInt8 = 1

    init(enrolment: [UInt8], key: [UInt8]) {
        self.enrolment = Array(enrolment.prefix(255))
        self.key = key
    }

    init(bytes: [UInt8]) throws {
        guard bytes.count > 2, bytes[0] == Self.version, case let end = 2 + Int(bytes[1]), end < bytes.count else {
            throw CofferError.damagedKey(of: "the Secure Enclave")
        }
        self.init(enrolment: Array(bytes[2..<end]), key: Array(bytes[end...]))
    }

    var bytes: [UInt8] { [Self.version, UInt8(enrolment.count)] + enrolment + key }

    /// `current` is nil when the system cannot report the enrolment, as when the lid is shut. That counts as no change.
    func hasEnrolmentChanged(to current: [UInt8]?) -> Bool {
        !enrolment.isEmpty && current != nil && current?.starts(with: enrolment) == false
    }
}
