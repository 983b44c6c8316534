import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferHTTP

/// How `coffer serve` is to run.
package struct ServiceOptions: Sendable {
    let address: ListenAddress
    let version: String
    /// How the log words a remedy. Answers to clients keep the library's words.
    let wording: Phrase.Wording
    package var tls: TLSFiles?
    package var allowsPlainHTTP: Bool = false
    /// Where people reach the console. Without it, a service on loopback takes itself to be at localhost.
    package var publicOrigin: WebOrigin?
    package var chainID: UInt256?
    /// The node's URL.
    package var upstream: String?
    /// How long a request may take to come, then to be worked on, and then to be fetched.
    package var timeout: Duration = .seconds(30)
    package var upstreamTimeout: Duration = .seconds(10)
    package var sending: EthereumSender.Options = EthereumSender.Options()

    package init(address: ListenAddress, version: String, wording: @escaping Phrase.Wording) {
        self.wording = wording
        self.address = address
        self.version = version
    }
}
