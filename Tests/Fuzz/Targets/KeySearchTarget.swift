import Coffer

@testable import CofferKeyFiles

/// A key that was found among other text is still the one found under more settings, and is never taken beside another.
struct KeySearchTarget: FuzzTarget {
    static let name = "key-search"

    /// The first key of Bitcoin's curve, which no seed of this target has.
    private static let stranger: String = "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M7rFU73sVHnoWn"

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        let cases = try Seeds.cases("files").filter { $0["args"]?.array?.first == "key" }
        let words = "sausage ritual myself frozen quality solve million glove sense critic gloom choice"
        let listings = ["NETWORK=test\nMNEMONIC=\"\(words)\" # main\n", "{\"mnemonic\": \"\(words)\", \"index\": 0}"]
        return Seeds.members("input", in: cases) + listings.map { Array($0.utf8) }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        func search(_ text: [UInt8]) throws -> ImportedKey? {
            try unlessRefused { try KeySearch.key(in: SecretBytes(copying: text), password: nil) } ?? nil
        }
        guard let key = try search(input) else { return false }
        let longer = try search(input + "\nCHAIN_ID=1\n".utf8)
        try require(longer?.secret.equals(key.secret) == true, "another setting changes nothing")
        if let beside = try search(input + "\nOTHER=\(Self.stranger)\n".utf8) {
            let stranger = try ImportedKey(file: SecretBytes(copying: Self.stranger.utf8), password: nil)
            try require(beside.secret.equals(stranger.secret), "one of two keys is never picked")
        }
        return true
    }
}
