import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferHTTP
import CofferRecords
import CofferSystem

// The routes for PSBTs, keys and addresses, and Web3Signer's.
extension Service {
    enum Chain: String, CaseIterable {
        case ethereum, bitcoin
    }

    /// A PSBT of the greatest size, and room for the other fields.
    static let psbtRequestLimit: SizeLimit = SizeLimit("a request with a PSBT", mebibytes: SizeLimit.psbt.mebibytes + 1)

    /// With its quotes and comma.
    private static let longestAddress: Int = 67

    func signPSBT(_ request: RouteRequest) throws -> Response {
        let fields = try request.fields(["key", "psbt", "network", "finalize"], limit: Self.psbtRequestLimit)
        let options = BitcoinSigningOptions.leftToPolicy(
            network: try fields["network"]?.choice(),
            completion: try fields["finalize"]?.bool() == true ? .finalize : .signOnly)
        let key = try fields.required("key").string()
        let psbt = try PSBT(parsing: fields.required("psbt").string())
        return try answer(request, with: PSBTRequest(psbt, with: key, options: options)) { signed in
            let transaction = signed.transaction
            return .json([
                "psbt": .string(signed.psbt.description), "complete": .bool(transaction != nil),
                "transaction": transaction.map { .string($0.bytes.hex) } ?? .null,
                "txid": .string(signed.transactionID),
            ])
        }
    }

    func makeKey(_ request: RouteRequest) throws -> Response {
        let fields = try request.fields(["name", "hd"])
        let kind: Key.Kind = try fields["hd"]?.bool() == true ? .hd : .single
        return try answer(request, with: NewKeyRequest(name: fields.required("name").string(), kind: kind)) {
            .json($0.json)
        }
    }

    func listKeys(_ request: RouteRequest) throws -> Response {
        try list(for: request) { add in
            try engine.forEach(of: KeyListRequest.newestVersions, as: request.principal) { try add($0.json) }
        }
    }

    func giveAddresses(_ request: RouteRequest) throws -> Response {
        let fields = try request.fields(["chain", "index", "count", "network", "type"])
        let (key, principal) = (request.parameter, request.principal)
        let (index, count) = (try fields["index"]?.integer(Int.self), try fields["count"]?.integer(Int.self) ?? 1)
        try request.exchange.hold(atLeast: min(max(count, 0), AddressLimits.batchSize) * Self.longestAddress)
        func give(_ listing: some AddressListing) throws -> Response {
            try answer(request, with: AddressesRequest(listing)) {
                .json(["index": .integer($0.index), "addresses": .strings($0.addresses.map(\.description))])
            }
        }
        switch try fields.required("chain").choice(Chain.self) {
        case .ethereum:
            if let stray = fields["network"] ?? fields["type"] {
                throw stray.reject("is for Bitcoin only", hint: "leave it out")
            }
            let isOwn = try index == 0 && engine.perform(KeyRequest(key), as: principal).kind == .single
            let start: EthereumAddressRequest.Start =
                try isOwn ? .first : index.map { .path(try .ethereum(index: $0)) } ?? .next
            return try give(EthereumAddressRequest(of: key, from: start, count: count))
        case .bitcoin:
            let asked = try BitcoinAddressRequest(
                on: .key(key, type: fields["type"]?.choice()), from: index.map { .namedIndex($0) } ?? .next,
                count: count,
                network: fields["network"]?.choice() ?? .mainnet)
            return try give(asked)
        }
    }

    func listPublicKeys(_ request: RouteRequest) throws -> Response {
        try list(for: request) { add in
            try engine.forEach(of: EthereumAccountListRequest.publicKeys, as: request.principal) { account in
                if let key = account.publicKey { try add(.prefixedHex(Array(key.uncompressed.dropFirst()))) }
            }
        }
    }

    func signData(_ request: RouteRequest) throws -> Response? {
        let unknown = CofferError(.notFound, "there is no such public key", hint: "see /api/v1/eth1/publicKeys")
        guard let point = Hex.decode(request.parameter), [33, 64, 65].contains(point.count),
            let publicKey = try? PublicKey(bytes: point.count == 64 ? [4] + point : point)
        else { throw unknown }
        let data = EthereumOpaqueData(try request.fields(["data"]).required("data").hex())
        let address = EthereumAddress(publicKey)
        let isKnown = try engine.perform(AddressOwnerRequest(address), as: request.principal) != nil
        let key = try isKnown ? request.idempotencyKey() : nil
        // An unknown key is asked for all the same, so that the journal has the refusal.
        sign(EthereumRequest(data, with: .address(address)), key: key, as: request.principal) {
            [exchange = request.exchange] result, id in
            switch result.mapError(CofferError.init) {
            case .success(let signature): exchange.respond(Response.text(signature.description).naming(request: id))
            case .failure(let error):
                let isUnknown = error.code == .refused && error.throttleSeconds == nil && !isKnown
                exchange.respond(Response.failure(isUnknown ? unknown : error).naming(request: error.refusal?.request))
            }
        }
        return nil
    }

    private func list(for request: RouteRequest, _ fill: (_ add: (JSON) throws -> Void) throws -> Void) throws
        -> Response
    {
        .json(bytes: try request.exchange.array(fill))
    }
}

extension Exchange {
    /// A JSON array that is written as its elements come, and counted against the request's memory. It is given up once
    /// the request has run out of time.
    func array(_ fill: (_ add: (JSON) throws -> Void) throws -> Void) throws -> [UInt8] {
        var bytes = Array("[".utf8)
        try fill { element in
            guard !isAnswered else { throw CofferError.busy }
            let before = bytes.count
            if before > 1 { bytes += ",".utf8 }
            element.write(to: &bytes)
            try hold(bytes.count - before)
        }
        bytes += "]".utf8
        return bytes
    }
}
