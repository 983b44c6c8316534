import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferVault

/// One hd key as a device of Bitcoin Core's external signer protocol. Each reply is the JSON that Core reads.
package struct ExternalSigner {
    private let engine: Engine
    private let principal: Principal
    private let key: Key
    private let options: BitcoinSigningOptions
    private var network: BitcoinNetwork { options.network ?? .mainnet }

    /// Core's names for the networks.
    package static let chains: KeyValuePairs<String, BitcoinNetwork> = [
        "main": .mainnet, "test": .testnet, "testnet4": .testnet4, "signet": .signet, "regtest": .regtest,
    ]

    /// `fingerprint` is the device that Core asks for, if it names one.
    package init(
        _ reference: String, of engine: Engine, as principal: Principal, fingerprint: String?,
        options: BitcoinSigningOptions
    ) throws {
        (self.engine, self.principal, self.options) = (engine, principal, options)
        key = try engine.perform(KeyRequest(reference), as: principal)
        guard key.kind == .hd else {
            throw CofferError(
                .badInput, "the key \(key.reference) is a single key, and Bitcoin Core needs an hd key",
                advice: "\(.newHDKey)")
        }
        if let fingerprint, fingerprint.lowercased() != key.fingerprint.description {
            throw CofferError(
                .notFound, "the key \(key.reference) has the fingerprint \(key.fingerprint), not \(fingerprint.quoted)",
                hint: "name the key that Core's wallet was made with, as NAME@VERSION if it has been rotated")
        }
    }

    package var enumeration: JSON {
        [
            [
                "type": "coffer", "model": .string("Coffer \(key.reference)"),
                "fingerprint": .string(key.fingerprint.description),
            ]
        ]
    }

    package func descriptors(account: UInt32) throws -> JSON {
        let branches = try BitcoinAddressType.allCases.map { type in
            try self.descriptor(of: .key(key.reference, type: type, account: account)).branches
        }
        return ["receive": .strings(branches.map { $0[0] }), "internal": .strings(branches.map { $0[1] })]
    }

    /// Answers `displayaddress`. The address is derived again from its path alone, which exposes a node that shows a
    /// different one.
    package func address(of text: String) throws -> JSON {
        let descriptor = try BitcoinDescriptor(parsing: text)
        let origins = descriptor.origins(at: 0, change: false)
        let notOurs = CofferError(
            .badInput, "the descriptor is not that of one address of \(key.reference) on \(network.rawValue)",
            hint: "do not use the address; check which key and network Core's wallet was made with")
        guard !descriptor.isRanged, origins.count == 1, origins[0].fingerprint == key.fingerprint,
            let account = BitcoinAccount(holding: origins[0].path), account.coinType == network.coinType
        else { throw notOurs }
        let steps = origins[0].path.steps
        let branch = BitcoinBranch.key(
            key.reference, type: account.type, account: account.number, change: steps[3] == 1)
        let ours = try self.descriptor(of: branch)
            .address(at: steps[4], change: branch.isChange, network: network)
        guard try ours == descriptor.address(network: network) else { throw notOurs }
        try checkIsNear(Int(steps[4]), in: account)
        let recorded = try engine.list(
            BitcoinAddressRequest(on: branch, from: .index(Int(steps[4])), count: 1, network: network), as: principal)[
                0
            ].address
        return ["address": .string(recorded.description)]
    }

    /// Core finalizes the PSBT itself.
    package func sign(_ psbt: PSBT) throws -> PSBT {
        try engine.perform(PSBTRequest(psbt, with: key.reference, options: options), as: principal).psbt
    }

    /// Derives the branch's descriptor without recording its account, because the node could ask for any number of
    /// accounts.
    private func descriptor(of branch: BitcoinBranch) throws -> BitcoinDescriptor {
        try engine.vault.records.withSnapshot { try engine.vault.resolve(branch, network: network, in: $0).descriptor }
    }

    /// Refuses an index that is far past the recorded ones. The records decide how far along a branch change may lie,
    /// so the node must not be able to move them at will.
    private func checkIsNear(_ index: Int, in account: BitcoinAccount) throws {
        let highest = try engine.vault.records.withSnapshot {
            try BitcoinKeys(key.reference, of: engine.vault, in: $0).highestIndex(
                inFamilyOf: account, version: key.version)
        }
        guard index <= Int(highest ?? 0) + BitcoinAccount.indexGap else {
            throw CofferError(
                .refused, "index \(index) is more than \(BitcoinAccount.indexGap) past the highest on record",
                advice: "if the wallet really is that far on, \(.recordAddress)")
        }
    }

    /// The PSBT in what Core sends on standard input: `signtx BASE64`, which older versions quote.
    package static func psbt(inRequest request: [UInt8]) throws -> [UInt8] {
        let (line, word) = (request.drop(while: \.isASCIISpace), "signtx".utf8)
        guard line.starts(with: word), line.dropFirst(word.count).first?.isASCIISpace ?? true else {
            throw CofferError(.badInput, "standard input holds no signtx request", hint: "send `signtx BASE64`")
        }
        return Array(line.dropFirst(word.count))
    }
}
