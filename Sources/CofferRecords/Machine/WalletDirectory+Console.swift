import CofferCrypto
import CofferEncoding
import CofferSystem

// The service notes where its console is, so that a command on the same machine can print a link to it.
extension WalletDirectory {
    private var consoleFile: String? { folder.map { Path.join($0, "console.json") } }

    /// Where this machine last served the console; nil if it never has.
    package func consoleOrigin() throws -> WebOrigin? {
        guard let path = consoleFile, try Path.status(of: path) != nil else { return nil }
        return try StoredFormat.read(Path.quoted(path), JSON(parsing: File(path: path).readAll(limit: .json))) {
            try $0.required("origin").parsed(by: WebOrigin.init(parsing:))
        }
    }

    package func noteConsoleOrigin(_ origin: WebOrigin) throws {
        guard let path = consoleFile, (try? consoleOrigin()) != origin else { return }
        let content = StoredFormat.stamp(["origin": .string(origin.description)])
        try AtomicFile.replace(path) { try $0.write(Array((content.indented + "\n").utf8)) }
    }
}
