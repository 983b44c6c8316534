import Coffer
import CofferHTTP

// The routes for PSBTs, keys and addresses, and Web3Signer's.
extension Service {
    enum Chain: String, CaseIterable {
        case ethereum, bitcoin
    }

    /// A PSBT of the greatest size, and room for the other fields.
    static let psbtRequestLimit: SizeLimit = SizeLimit("a request with a PSBT", mebibytes: SizeLimit.psbt.mebibytes + 1)

    /// With its quotes and comma.
    private static let longestAddress: Int = 67

    func signPSBT(_ request: Request) throws -> Response {
        let fields = try request.fields(["key", "psbt", "network", "finalize"], limit: Self.psbtRequestLimit)
        let options = BitcoinSigningOptions.leftToPolicy(
            network: try fields["network"]?.choice(),
            completion: try fields["finalize"]?.bool() == true ? .finalize : .signOnly)
        let key = try fields.required("key").string()
        let psbt = try PSBT(parsing: fields.required("psbt").string())
        let signed = try wallet.sign(psbt, with: key, options: options, as: request.caller)
        let transaction = signed.transaction
        return .json([
            "psbt": .string(signed.psbt.description), "complete": .bool(transaction != nil),
            "transaction": transaction.map { .string($0.bytes.hex) } ?? .null,
        ])
    }

    func makeKey(_ request: Request) throws -> Response {
        let fields = try request.fields(["name", "hd"])
        let kind: Key.Kind = try fields["hd"]?.bool() == true ? .hd : .single
        return .json(try wallet.makeKey(named: fields.required("name").string(), kind: kind, as: request.caller).json)
    }

    func listKeys(_ request: Request) throws -> Response {
        try list(for: request) { add in try wallet.forEachKey(as: request.caller) { try add($0.json) } }
    }

    func giveAddresses(_ request: Request) throws -> Response {
        let fields = try request.fields(["chain", "index", "count", "network", "type"])
        let (key, caller) = (request.parameter, request.caller)
        let (index, count) = (try fields["index"]?.integer(Int.self), try fields["count"]?.integer(Int.self) ?? 1)
        try request.exchange.hold(atLeast: min(max(count, 0), Wallet.addressBatchSize) * Self.longestAddress)
        var (first, addresses) = (index ?? 0, [String]())
        switch try fields.required("chain").choice(Chain.self) {
        case .ethereum:
            if let stray = fields["network"] ?? fields["type"] {
                throw stray.reject("is for Bitcoin only", hint: "leave it out")
            }
            if let index {
                let isOwn = try index == 0 && wallet.key(key, as: caller).kind == .single
                let path = isOwn ? nil : try DerivationPath.ethereum(index: index)
                try wallet.forEachEthereumAddress(of: key, from: path, count: count, as: caller) { address, _ in
                    addresses.append(address.description)
                }
            } else {
                let next = try wallet.nextEthereumAddresses(of: key, count: count, as: caller)
                (first, addresses) = (next.index, next.addresses.map(\.description))
            }
        case .bitcoin:
            let branch = BitcoinBranch.key(key, type: try fields["type"]?.choice())
            let network: BitcoinNetwork = try fields["network"]?.choice() ?? .mainnet
            if let index {
                try wallet.forEachBitcoinAddress(on: branch, from: index, count: count, network: network, as: caller) {
                    address, _ in addresses.append(address.description)
                }
            } else {
                let next = try wallet.nextBitcoinAddresses(on: branch, count: count, network: network, as: caller)
                (first, addresses) = (next.index, next.addresses.map(\.description))
            }
        }
        return .json(["index": .integer(first), "addresses": .strings(addresses)])
    }

    func listPublicKeys(_ request: Request) throws -> Response {
        try list(for: request) { add in
            try wallet.forEachEthereumAccount(as: request.caller) { _, publicKey in
                try add(.prefixedHex(Array(publicKey().uncompressed.dropFirst())))
            }
        }
    }

    func signData(_ request: Request) throws -> Response? {
        let unknown = CofferError(.notFound, "there is no such public key", hint: "see /api/v1/eth1/publicKeys")
        guard let point = Hex.decode(request.parameter), [33, 64, 65].contains(point.count),
            let publicKey = try? PublicKey(bytes: point.count == 64 ? [4] + point : point)
        else { throw unknown }
        let data = EthereumOpaqueData(try request.fields(["data"]).required("data").hex())
        let address = EthereumAddress(publicKey)
        sign(as: request.caller) { pipeline in
            do {
                return try pipeline.sign(data, with: .address(address))
            } catch let error as CofferError where error.code == .refused {
                throw try wallet.owner(of: address, as: request.caller) == nil ? unknown : error
            }
        } completion: { [exchange = request.exchange] result in
            do { exchange.respond(.text(try result.get().description)) } catch { exchange.respond(.failure(error)) }
        }
        return nil
    }

    /// An array that is written as its elements come, and counted against the service's memory.
    private func list(for request: Request, _ fill: (_ add: (JSON) throws -> Void) throws -> Void) throws -> Response {
        var bytes = Array("[".utf8)
        try fill { element in
            let before = bytes.count
            if before > 1 { bytes += ",".utf8 }
            element.write(to: &bytes)
            try request.exchange.hold(bytes.count - before)
        }
        return .json(bytes: bytes + "]".utf8)
    }
}
