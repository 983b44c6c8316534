import CofferCrypto
import CofferEncoding

/// Something that an Ethereum key can sign. The wallet checks its `intent`, signs its `digest`, and builds the result
/// with `signed(with:by:)`.
package protocol EthereumSignable: Sendable {
    associatedtype Signed: Sendable

    /// The action under which the journal records a signature of this kind.
    static var journalAction: String { get }
    /// The transaction hash of the result, or nil if it is not a transaction.
    static func hash(of signed: Signed) -> Digest32?
    /// The signature in a result.
    static func signature(of signed: Signed) -> EthereumSignature

    /// What is asked for, in a form that is equal for equal requests. It leaves out a transaction's nonce, gas and
    /// fees.
    var canonicalMembers: [JSON.Member] { get }
    /// The hash that the key signs.
    var digest: Digest32 { get }
    /// The signer that the request names, if it names one.
    var from: EthereumAddress? { get }
    /// What the request would do if `signer` signed it.
    func intent(from signer: EthereumAddress?) -> EthereumIntent
    /// Builds the result. The caller must have verified that `signature` is `signer`'s.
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
