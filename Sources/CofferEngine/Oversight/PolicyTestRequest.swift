import CofferBitcoin
import CofferEncoding
import CofferEthereum
import CofferRecords

/// Asks which rule would allow a client's request now. Nothing is signed, charged or journalled.
package struct PolicyTestRequest: Request {
    /// A PSBT, a transaction, typed data or an authorization. Other text is a personal message.
    let request: [UInt8]
    let client: String
    let key: String
    let subject: String?
    let network: BitcoinNetwork?

    package init(_ request: [UInt8], client: String, key: String, subject: String?, network: BitcoinNetwork?) {
        (self.request, self.client, self.key, self.network) = (request, client, key, network)
        self.subject = subject
    }

    package func perform(in context: RequestContext) throws -> JSON {
        try context.records.snapshot().overseen(by: context.principal)
        let rule =
            try PSBT.isMeant(by: request)
            ? context.engine.dryRun(
                PSBTRequest(PSBT(bytes: request), with: key, options: .leftToPolicy(network: network)),
                forClient: client, subject: subject)
            : context.engine.dryRun(
                EthereumInspection(parsing: request).intent, with: .key(key), forClient: client, subject: subject)
        return ["rule": .string(rule)]
    }
}
