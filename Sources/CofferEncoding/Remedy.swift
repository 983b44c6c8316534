/// A step that advice can name, in words that suit a Swift program, which has no commands or flags.
///
/// Interpolate one into a ``Phrase``. To add one, add a case here, and its command to `Remedy.command` in CofferCLI.
package enum Remedy: String, Sendable {
    // The wallet and its machines.
    case recover = "recover the wallet"

    // Keys.
    case enableKey = "enable it"
    case listKeys = "list the wallet's keys"

    // Clients, the policy and the journal.
    case listClients = "list the wallet's clients"
}
