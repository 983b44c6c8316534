import CofferCrypto
import CofferEncoding

extension BitcoinIntent: CustomStringConvertible {
    /// The intent in plain words, with a line for each input and output.
    public var description: String {
        let spends = inputs.enumerated().map { index, input in
            var notes = [input.isMine ? "ours" + (input.path.map { ", \($0)" } ?? "") : "not ours"]
            if input.amount != nil, !input.isAmountProven { notes.append("amount not proven") }
            if let type = input.sighash, type != .all, type != .default { notes.append("sighash \(type)") }
            let amount = input.amount?.description ?? "an unknown amount"
            let source = input.script.map(name) ?? input.outpoint.description
            return "input \(index) spends \(amount) from \(source) (\(notes.joined(separator: ", ")))"
        }
        let pays = outputs.enumerated().map { index, output in
            output.isChange
                ? "output \(index) returns \(output.amount) to \(name(output.script)) (proven change)"
                : "output \(index) pays \(output.amount) to \(name(output.script))"
        }
        let cost = fee.flatMap { fee in feeRate.map { "the fee is \(fee), about \($0)" } } ?? "the fee is unknown"
        let lock = lockTime == 0 ? [] : ["the lock time is \(lockTime)"]
        return (spends + pays + lock + ["in all, \(amount) is paid on \(network.rawValue)", cost]).joined(
            separator: "\n")
    }

    /// Warnings for the operator. They do not by themselves stop the PSBT from being signed.
    package var warnings: [String] {
        let message =
            "this is no payment: it has the shape of BIP-322, so signing it proves a message that is not shown"
        let network = networkMismatch.map { "\($0); its signature is good on any network" }
        return [network, provesMessage ? message : nil, burn].compactMap { $0 }
    }

    /// A description of the first output that burns coins, or nil if none does.
    package var burn: String? {
        outputs.firstIndex(where: \.isBurn).map { index in
            let output = outputs[index]
            let script = output.script.isEmpty ? "an empty script" : "the \(name(output.script))"
            return "output \(index) pays \(output.amount) to \(script), where it is lost"
        }
    }

    /// A description of the first input whose derivation path has another network's coin type, or nil if none has.
    var networkMismatch: String? {
        for (index, input) in inputs.enumerated() where input.path != nil {
            guard let type = input.coinTypes.compactMap({ $0 }).filter({ $0 != network.coinType }).min() else {
                continue
            }
            let whose =
                switch type {
                case BitcoinNetwork.mainnet.coinType: "mainnet's"
                case BitcoinNetwork.testnet.coinType: "a test network's"
                default: "another chain's"
                }
            return "the network is \(network.rawValue), but the path of input \(index) is \(whose) (coin type \(type))"
        }
        return nil
    }

    /// A report of every input and output. Amounts are in satoshis, and unknown values are null.
    package var report: JSON {
        func address(_ script: [UInt8]?) -> JSON {
            script.flatMap { BitcoinAddress(script: $0, network: network) }.map { .string($0.description) } ?? .null
        }
        let inputs = inputs.map { input -> JSON in
            [
                "outpoint": .string(input.outpoint.description), "address": address(input.script),
                "amount": input.amount.json, "proven": .bool(input.isAmountProven), "mine": .bool(input.isMine),
                "path": input.path.map { .string($0.description) } ?? .null,
                "sighash": input.sighash.map { .string($0.description) } ?? .null,
            ]
        }
        let outputs = outputs.map { output -> JSON in
            [
                "address": address(output.script), "script": .string(output.script.hex),
                "amount": .integer(output.amount.satoshis), "change": .bool(output.isChange),
                "path": output.changeAddress?.path.map { .string($0.description) } ?? .null,
            ]
        }
        return [
            "network": .string(network.rawValue), "amount": .integer(amount.satoshis), "fee": fee.json,
            "feeRate": feeRate.map { .number($0.number) } ?? .null, "virtualSize": .integer(virtualSize),
            "lockTime": .integer(lockTime), "inputs": .array(inputs), "outputs": .array(outputs),
        ]
    }

    /// The intent for the journal, in a few kilobytes at most: only the first sources and payees are named.
    package var json: JSON {
        let coinNetwork = networkOfCoins
        func names(_ scripts: [[UInt8]]) -> JSON {
            var seen: Set<[UInt8]> = []
            var names: [String] = []
            for script in scripts where names.count < Self.namedLimit && seen.insert(script).inserted {
                names.append(name(script, on: coinNetwork))
            }
            return .strings(names)
        }
        let payments = payments
        var json: JSON = [
            "kind": "bitcoin.spend", "chain": "bitcoin", "network": .string(coinNetwork.rawValue),
            "from": names(inputs.filter(\.isMine).compactMap(\.script)), "to": names(payments.map(\.script)),
            "amount": .integer(amount.satoshis), "fee": fee.json, "inputs": .integer(inputs.count),
            "payments": .integer(payments.count), "binding": .bool(isBinding),
        ]
        if network != coinNetwork { json["namedNetwork"] = .string(network.rawValue) }
        return json
    }

    /// The intent for the journal once it is signed. It lists every coin that is spent and every output, however many
    /// there are, and the path of all change, since change that was left out could lie where no wallet finds it.
    package var signedJSON: JSON {
        var json = json
        let network = networkOfCoins
        func place(_ script: [UInt8]) -> JSON.Member {
            BitcoinAddress(script: script, network: network).map { JSON.Member("address", .string($0.description)) }
                ?? JSON.Member("script", .string(script.hex))
        }
        json["coins"] = .array(
            inputs.map { input in
                .object(
                    [.init("outpoint", .string(input.outpoint.description)), .init("amount", input.amount.json)]
                        + (input.script.map { [place($0)] } ?? []) + [.init("mine", .bool(input.isMine))])
            })
        json["outputs"] = .array(
            outputs.map {
                .object([
                    place($0.script), .init("amount", .integer($0.amount.satoshis)),
                    .init("change", .bool($0.isChange)),
                ])
            })
        json["change"] = .array(
            outputs.enumerated().compactMap { index, output in
                guard let address = output.changeAddress else { return nil }
                let label: JSON? = if case .descriptor(let label) = address.owner { .string(label) } else { nil }
                let version: JSON? = if case .account(_, let version) = address.owner { .integer(version) } else { nil }
                return .members([
                    "output": .integer(index), "amount": .integer(output.amount.satoshis),
                    "path": address.path.map { .string($0.description) }, "keyVersion": version, "descriptor": label,
                ])
            })
        return json
    }

    private static let namedLimit: Int = 20

    package func name(_ script: [UInt8]) -> String { name(script, on: network) }

    /// The address, or the start of a script that has none.
    private func name(_ script: [UInt8], on network: BitcoinNetwork) -> String {
        if let address = BitcoinAddress(script: script, network: network) { return address.description }
        let kind = script.first == Opcode.return ? "OP_RETURN script" : "script"
        return "\(kind) \(Array(script.prefix(83)).hex)\(script.count > 83 ? "…" : "")"
    }
}

extension BitcoinAmount? {
    fileprivate var json: JSON { map { .integer($0.satoshis) } ?? .null }
}
