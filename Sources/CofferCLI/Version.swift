import Coffer

/// What `coffer --version` reports.
enum Version {
    static let number: String = "0.2.0"

    static let enclaves: [String] = EnclaveSpec.Kind.inThisBuild.map(\.rawValue)
    static let keychains: [String] = KeychainSpec.Kind.inThisBuild.map(\.rawValue)

    static var hasService: Bool {
        #if Service
            true
        #else
            false
        #endif
    }

    static var text: String {
        """
        coffer \(number)
        enclaves:  \(enclaves.joined(separator: ", "))
        keychains: \(keychains.joined(separator: ", "))
        service:   \(hasService ? "yes" : "no")
        """
    }

    static var json: JSON {
        [
            "version": .string(number), "enclaves": .strings(enclaves), "keychains": .strings(keychains),
            "service": .bool(hasService),
        ]
    }
}
