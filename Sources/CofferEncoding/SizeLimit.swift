/// The most bytes of one kind of input that Coffer reads. Past a limit, input is refused before it is parsed.
package struct SizeLimit: Sendable {
    package let subject: String
    package let mebibytes: Int
    /// Extra bytes for what encryption adds to a message, so that the longest message can still be decrypted.
    private let allowance: Int

    package static let json: SizeLimit = SizeLimit("a JSON document", mebibytes: 8)
    package static let psbt: SizeLimit = SizeLimit("a PSBT", mebibytes: 64)
    package static let keyFile: SizeLimit = SizeLimit("a key file", mebibytes: 1)
    package static let message: SizeLimit = SizeLimit("a message", mebibytes: 64)
    package static let encryptedMessage: SizeLimit = SizeLimit("a message", mebibytes: 64, allowance: 256)

    package init(_ subject: String, mebibytes: Int, allowance: Int = 0) {
        self.allowance = allowance
        self.subject = subject
        self.mebibytes = mebibytes
    }

    package init(_ subject: String, kibibytes: Int) {
        self.init(subject, mebibytes: 0, allowance: kibibytes << 10)
    }

    package var bytes: Int { mebibytes << 20 + allowance }

    package var exceeded: CofferError {
        let size = mebibytes > 0 ? "\(mebibytes) MiB" : "\(bytes >> 10) KiB"
        return .tooLarge(
            "the input is too large: \(subject) may hold at most \(size)",
            hint: "check that this is the right input, or split it")
    }

    package func check(_ count: Int) throws {
        guard count <= bytes else { throw exceeded }
    }
}
