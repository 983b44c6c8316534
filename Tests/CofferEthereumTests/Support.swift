import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferTestSupport

@testable import CofferEthereum

/// Signs as a wallet would, with a published key.
struct TestSigner {
    let key: PrivateKey
    let address: EthereumAddress

    /// By default, the key of the EIP-155 example.
    init(_ scalar: [UInt8] = Array(repeating: 0x46, count: 32)) throws {
        key = try PrivateKey(SecretBytes(count: 32) { $0.copyBytes(from: scalar) })
        address = EthereumAddress(try key.publicKey())
    }

    func sign<Request: EthereumSignable>(_ request: Request) throws -> Request.Signed {
        request.signed(with: try EthereumSignature(key.sign(request.digest, scheme: .recoverableECDSA)), by: address)
    }
}

/// The address that is one byte twenty times.
func address(_ byte: UInt8) throws -> EthereumAddress { try EthereumAddress(bytes: Array(repeating: byte, count: 20)) }

let recipient = "0x3535353535353535353535353535353535353535"

/// A type 2 transfer, with some fields set or, for nil, taken out.
func transferJSON(_ changes: KeyValuePairs<String, JSON?> = [:]) -> JSON {
    var json: JSON = [
        "chainId": 1, "nonce": 0, "to": .string(recipient), "value": 1, "gas": 90000, "maxFeePerGas": 30_000_000_000,
        "maxPriorityFeePerGas": 1_000_000_000,
    ]
    for (name, value) in changes { json[name] = value }
    return json
}

func transfer(_ changes: KeyValuePairs<String, JSON?> = [:]) throws -> EthereumTransaction {
    try EthereumTransaction(parsing: transferJSON(changes).bytes)
}

/// Whether `body` fails as bad input, with a message that has `text` in it.
func isBadInput<Value>(naming text: String, _ body: () throws -> Value) -> Bool {
    guard let error = failure(of: body) else { return false }
    return error.code == .badInput && error.message.contains(text)
}

extension SeededRandom {
    /// A number of any length up to `size` bytes, with the boundaries of RLP's encoding well represented.
    mutating func quantity(size: Int = 32) -> UInt256 {
        let edges: [[UInt8]] = [[], [1], [0x7F], [0x80], Array(repeating: 0xFF, count: size)]
        return UInt256(bigEndian: int(0...2) == 0 ? edges[int(0...4)] : bytes(int(1...size))) ?? .zero
    }

    mutating func address() throws -> EthereumAddress { try EthereumAddress(bytes: bytes(20)) }

    mutating func transaction(type: Int) throws -> EthereumTransaction {
        let prices = [quantity(), quantity()].sorted().map(EthereumAmount.wei)
        let (tip, fee) = (prices[0], prices[1])
        let list = try (0..<int(0...2)).map { _ in
            EthereumTransaction.Access(
                address: try address(), storageKeys: try (0..<int(0...3)).map { _ in try Digest32(bytes: bytes(32)) })
        }
        let hashes = try (0..<int(1...3)).map { _ in try Digest32(bytes: [1] + bytes(31)) }
        let authorization = EthereumSignedAuthorization(
            EthereumAuthorization(chainID: quantity(), delegate: try address(), nonce: next()),
            signature: EthereumSignature(r: quantity(), s: quantity(), hasOddY: int(0...1) == 1))
        let kinds: [EthereumTransaction.Kind] = [
            .legacy(gasPrice: fee), .accessList(gasPrice: fee, accessList: list),
            .dynamicFee(maxFee: fee, maxTip: tip, accessList: list),
            .blob(maxFee: fee, maxTip: tip, accessList: list, blobs: try EthereumBlobs(maxFee: tip, hashes: hashes)),
            .setCode(maxFee: fee, maxTip: tip, accessList: list, authorizations: [authorization]),
        ]
        return try EthereumTransaction(
            chainID: quantity(), nonce: quantity(size: 8).uint64 ?? 0,
            to: type < 3 && int(0...3) == 0 ? nil : address(), value: .wei(quantity()),
            data: bytes([0, 1, 55, 56, 300][int(0...4)]), gas: quantity(size: 8).uint64 ?? 0, kind: kinds[type])
    }
}
