import CofferCrypto
import CofferEncoding

/// A request as the wallet meets it: checked, judged by its intent, signed as one digest, and put together.
package protocol EthereumSignable: Sendable {
    associatedtype Signed: Sendable

    /// What the journal calls the signing of this kind of request.
    static var journalAction: String { get }
    /// The hash by which the chain knows the result, if it does.
    static func hash(of signed: Signed) -> Digest32?

    /// The hash that the key signs.
    var digest: Digest32 { get }
    /// The account that the request itself says must sign it.
    var from: EthereumAddress? { get }
    /// What the request would do if `signer` signed it.
    func intent(from signer: EthereumAddress?) -> EthereumIntent
    /// The result, from a signature that the caller has verified to be `signer`'s.
    func signed(with signature: EthereumSignature, by signer: EthereumAddress) -> Signed
}

extension EthereumSignable {
    package static func hash(of signed: Signed) -> Digest32? { nil }
    package var from: EthereumAddress? { nil }
}

extension EthereumSignable where Signed == EthereumSignature {
    package func signed(with signature: EthereumSignature, by signer: EthereumAddress) -> EthereumSignature {
        signature
    }
}

/// Bytes whose hash is signed with no prefix, as Web3Signer does. They could be anything, a transaction included.
package struct EthereumOpaqueData: EthereumSignable {
    package typealias Signed = EthereumSignature

    package static let journalAction: String = "eth.sign-digest"
    package let digest: Digest32

    package init(_ bytes: [UInt8]) {
        digest = Keccak256.hash(bytes)
    }

    package func intent(from signer: EthereumAddress?) -> EthereumIntent {
        EthereumIntent(action: .digest, from: signer)
    }
}
