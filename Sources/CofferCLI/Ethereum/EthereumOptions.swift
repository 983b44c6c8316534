import Coffer
import CofferSystem

/// The options that the `eth` commands share.
enum EthereumOption {
    static let key: Parameter = .option("--key", "NAME", "The key that signs, as NAME or NAME@VERSION")
    static let index: Parameter = .option("--index", "N", "For an hd key, the address at m/44'/60'/0'/0/N (default 0)")
    static let path: Parameter = .option("--path", "P", "For an hd key, the address at this BIP-32 path")
    static let maxFee: Parameter = .option(
        "--max-fee", "AMOUNT", "Refuse a greatest possible fee over this, or `none` (default 1 ether)")
    static let allowUnprotected: Parameter = .flag(
        "--allow-unprotected", "Sign even if the chain id is missing or zero")
    static let allowBurn: Parameter = .flag(
        "--allow-burn", "Sign even if ether or tokens go to the zero address, to nobody, or to the token's contract")
    static let hex: Parameter = .flag("--hex", "The file spells the message's bytes in hex")

    /// The ways to name a child, of which at most one may be given.
    static let child: [Parameter] = [index, path]
    static let signer: [Parameter] = [key.required] + child
}

extension Invocation {
    func ethereumPath() throws -> DerivationPath? {
        try integer(EthereumOption.index, in: 0...Int(Int32.max)).map(DerivationPath.ethereum(index:))
            ?? parsed(EthereumOption.path, by: DerivationPath.init(parsing:))
    }

    func ethereumAccount() throws -> EthereumAccount {
        let path = try ethereumPath()
        return path == nil && !has(EthereumOption.key) ? .sender : .key(try value(EthereumOption.key), path: path)
    }

    func ethereumGuards() throws -> EthereumGuards {
        var guards = EthereumGuards(
            allowsUnprotected: has(EthereumOption.allowUnprotected), allowsBurn: has(EthereumOption.allowBurn))
        if let text = self[EthereumOption.maxFee] {
            guards.maxFee =
                text.lowercased() == "none" ? nil : try parsed(EthereumOption.maxFee, by: EthereumAmount.init(parsing:))
        }
        return guards
    }

    func ethereumMessage() throws -> EthereumMessage {
        has(EthereumOption.hex)
            ? try EthereumMessage(parsingHex: input().readAll(limit: EthereumMessage.hexLimit))
            : EthereumMessage(bytes: try input().readAll(limit: .message))
    }
}
