import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// Why the policy allows a request under no rule.
package struct Denial: Sendable {
    /// The rule that came nearest, if any came near.
    package var nearest: String?
    /// How the request fails that rule or, with no rule, what forbids it under any.
    package var mismatches: [Mismatch]
    /// Which call of a Safe it is about, counted from 1.
    package var call: Int?

    package init(nearest: String? = nil, mismatches: [Mismatch] = []) {
        (self.nearest, self.mismatches) = (nearest, mismatches)
    }
}

/// One way in which a request fails a rule.
package enum Mismatch: Sendable {
    case kind(allowed: Policy.Kind, asked: Policy.Kind?)
    case key(name: String, version: Int?)
    case noChain, noContract, noSelector, callOfSafe, callOfSelf, hash, prefix, provesMessage, notBinding, otherPayer
    case chain(UInt256)
    case network(BitcoinNetwork)
    case token(EthereumAddress)
    case via(EthereumIntent.Via)
    case recipient(String)
    case denied(String)
    case noList(String)
    case list(String)
    case burn(String)
    case hazard(SafeTransaction.Hazard)
    case amount(UInt256, cap: UInt256, Policy.Asset)
    case output(UInt256, cap: UInt256)
    case fee(UInt256, cap: UInt256, Policy.Asset, isDefault: Bool)
    case feeRate(BitcoinFeeRate, cap: BitcoinFeeRate)
    case size(Int, cap: Int)
    case function(EthereumSelector)
    case encoding(ABIFunction, ABIError)
    case primaryType(String, isPermit: Bool)
    case noPath(ValuePath)
    case value(ABIValue, at: ValuePath, fails: String)

    /// Nil for a member of a set that must hold the address.
    init?(_ membership: AddressSet.Membership, ifOutsider mismatch: @autoclosure () -> Mismatch) {
        switch membership {
        case .member: return nil
        case .outsider: self = mismatch()
        case .unknown(let list): self = .noList(list)
        }
    }
}

// MARK: In words

extension Denial {
    package var error: CofferError {
        let causes = mismatches.map(\.description).joined(separator: "; ")
        let detail =
            nearest.map { "; \"\($0)\" comes nearest, but \(causes)" }
            ?? (mismatches.isEmpty ? ", and none comes near" : ": \(causes)")
        return CofferError(
            Refusal(.noRule, rule: nearest),
            "no rule allows \(call.map { "call \($0) of the Safe's transaction" } ?? "this request")\(detail)",
            advice: mismatches.isEmpty
                ? "ask the operator to add one" : "change the request, or ask the operator for a rule")
    }
}

extension Mismatch: CustomStringConvertible {
    package var description: String {
        switch self {
        case .kind(let allowed, let asked):
            "it allows \(allowed.rawValue), not \(asked?.rawValue ?? "this kind of request")"
        case .key(let name, let version): "its \"keys\" do not list \(name)\(version.map { "@\($0)" } ?? "")"
        case .noChain: "the request is bound to no chain"
        case .noContract: "its \"to\" does not list a request with no verifying contract"
        case .noSelector: "the data is too short to name a function"
        case .callOfSafe: "a call of the Safe itself can change its owners, so \"functions\" must name it"
        case .callOfSelf:
            "an account with a delegate can do anything in a call of itself, so \"functions\" must name it"
        case .hash: "a message of 32 bytes could be the hash of a transaction, and it has no \"allowHashes\""
        case .prefix: "the message begins with none of its \"prefixes\""
        case .provesMessage: "the PSBT is no spend, but proves a message (BIP-322)"
        case .notBinding: "an input's amount is not proven, or its sighash would let the transaction be changed"
        case .otherPayer: "the authorization is from another account than the one that signs"
        case .chain(let id): "its \"chainIds\" do not list \(id)"
        case .network(let network): "an input's path is not one of its network, \(network.rawValue)"
        case .token(let token): "it is not for the token \(token)"
        case .via(let way): "its \"via\" does not list \(way)"
        case .recipient(let name): "its \"to\" does not list \(name)"
        case .denied(let name): "the policy's \"deny\" lists \(name)"
        case .noList(let name): "the address list \"\(name)\" does not exist"
        case .list(let name): "its \"lists\" do not list \(name)"
        case .burn(let loss): loss
        case .hazard(let hazard): hazard.description
        case .amount(let amount, let cap, let asset):
            "the amount of \(asset.format(amount)) is over its \"maxAmount\" of \(asset.format(cap))"
        case .output(let amount, let cap):
            "a payment of \(Policy.Asset.bitcoin.format(amount)) is over its \"maxOutput\" of \(Policy.Asset.bitcoin.format(cap))"
        case .fee(let fee, let cap, let asset, let isDefault):
            "the fee could reach \(asset.format(fee)), over \(isDefault ? "the default cap" : "its \"maxFee\"") of \(asset.format(cap))"
        case .feeRate(let rate, let cap):
            "it has no \"maxFee\", and the fee rate could reach \(rate), over the default cap of \(cap)"
        case .size(let size, let cap): "the request has \(size) bytes, over its \"maxBytes\" of \(cap)"
        case .function(let selector):
            "its \"functions\" do not list \(selector)\(selector.movesFunds ? ", which moves funds" : "")"
        case .encoding(let function, let error): "the data is not the canonical encoding of \(function): \(error)"
        case .primaryType(let type, let isPermit):
            "its \"primaryTypes\" do not list \(type.quoted)\(isPermit ? ", which is a permit" : "")"
        case .noPath(let path): "its \"where\" has the path \"\(path)\", at which the request has no single value"
        case .value(let value, let path, let term):
            "\"\(path)\" is \(value.text), which fails the \(term) in its \"where\""
        }
    }
}
