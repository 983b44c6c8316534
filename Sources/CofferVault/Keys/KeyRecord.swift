import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferRecords

/// A key's item: what is public about it, and its envelope for each enclave key.
package struct KeyRecord: Record {
    package var key: Key
    /// The manifest's generation when the key was stored, which tells whether a backup holds it.
    package var generation: Int
    var envelopes: [Envelope]

    package static let kind: ItemKind = .key
    package var account: String { key.reference }
    package var label: String { "Coffer key \(key.reference)" }

    package var content: JSON {
        [
            "name": .string(key.name), "version": .integer(key.version), "kind": .string(key.kind.rawValue),
            // The key is stored uncompressed, since every request parses it and decompressing costs a square root.
            "publicKey": .string(key.publicKey.uncompressed.hex), "fingerprint": .string(key.fingerprint.description),
            "ethereumAddress": .string(key.ethereumAddress.bytes.hex), "exportable": .bool(key.isExportable),
            "compressed": .bool(key.isCompressed), "generation": .integer(generation),
            "envelopes": .array(envelopes.map(\.json)),
        ]
    }

    /// Whether the envelopes are for just these enclave keys.
    func isWrapped(for enclaveKeys: [EnclaveKeyEntry]) -> Bool {
        envelopes.count == enclaveKeys.count && enclaveKeys.allSatisfy { envelope(for: $0.id) != nil }
    }

    func envelope(for enclaveKeyID: String) -> Envelope? { envelopes.first { $0.enclaveKeyID == enclaveKeyID } }
}

extension KeyRecord {
    package init(account: String, content: JSONFields) throws {
        key = Key(
            name: try content.required("name").string(), version: try content.required("version").integer(),
            kind: try content.required("kind").choice(),
            publicKey: try PublicKey(bytes: content.required("publicKey").hex()),
            fingerprint: Fingerprint(bytes: try content.required("fingerprint").hex(count: 4)[...]),
            ethereumAddress: try EthereumAddress(bytes: content.required("ethereumAddress").hex()),
            isExportable: try content.required("exportable").bool(),
            isCompressed: try content.required("compressed").bool())
        generation = try content.required("generation").integer()
        envelopes = try content.required("envelopes").map(Envelope.init)
    }
}
