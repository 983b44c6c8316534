import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal

/// What a request asks to have signed, without what may differ when it is made again: nonce, gas, fees and a PSBT's
/// coins.
package struct RequestPayload: Sendable {
    package let json: JSON

    package init(json: JSON) {
        self.json = json
    }

    init<Payload: EthereumSignable>(_ payload: Payload, from signer: EthereumAddress?) {
        let start = JSON.members(["action": .string(Payload.journalAction), "from": signer.map(JSON.address)])
        json = .object(start.memberList + payload.canonicalMembers)
    }

    /// One request stands for itself, and several are a batch.
    init(all requests: [RequestPayload]) {
        json =
            requests.count == 1
            ? requests[0].json : JournalAction.batch.granting(["requests": .array(requests.map(\.json))])
    }

    init(_ message: BitcoinMessage, digest: Digest32, by address: BitcoinAddress) {
        let text = String(validating: message.bytes, as: UTF8.self)
        json = JournalAction.bitcoinSignMessage.granting(
            .members([
                "address": .string(address.description), "text": text.map(JSON.string),
                "bytes": text == nil ? .string(message.bytes.hex) : nil, "digest": .string(digest.description),
            ]))
    }

    /// Where the signatures would not bind the payments, the request is this very PSBT.
    init(_ intent: BitcoinIntent, of psbt: PSBT, key: String) {
        let payments = intent.payments.map { payment -> JSON in
            ["script": .string(payment.script.hex), "amount": .integer(payment.amount.satoshis)]
        }
        json = .members([
            "action": .string(JournalAction.bitcoinSign.name), "key": .string(key),
            "network": .string(intent.network.rawValue), "payments": .array(payments),
            "unbound": intent.isBinding ? nil : .string(SHA256.hash(psbt.bytes).description),
        ])
    }

    /// A hash that is equal for identical requests. Typed data can be written in many ways, so only its digest counts.
    package var fingerprint: Digest32 {
        SHA256.hash(JSON.object(json.memberList.filter { $0.name != "typedData" }).bytes)
    }
}
