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

    init(_ intent: BitcoinIntent, key: String) {
        let payments = intent.payments.map { payment -> JSON in
            ["script": .string(payment.script.hex), "amount": .integer(payment.amount.satoshis)]
        }
        json = [
            "action": .string(JournalAction.bitcoinSign.name), "key": .string(key),
            "network": .string(intent.network.rawValue), "payments": .array(payments),
        ]
    }

    /// A hash that is equal for identical requests. Typed data can be written in many ways, so only its digest counts.
    package var fingerprint: Digest32 {
        SHA256.hash(JSON.object(json.memberList.filter { $0.name != "typedData" }).bytes)
    }
}
