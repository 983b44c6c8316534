import CofferCrypto
import CofferEncoding

// The canonical form of each kind of request: two requests that ask for the same thing have equal members, however they
// were written. A transaction's nonce, gas and fees are left out, because they may differ between tries.

extension EthereumTransaction {
    package var canonicalMembers: [JSON.Member] {
        let fields = JSON.members([
            "chainId": .quantity(chainID), "to": to.map(JSON.address), "value": .quantity(value.wei),
            "data": .prefixedHex(data),
            "accessList": kind.accesses.flatMap { $0.isEmpty ? nil : .array($0.map(\.json)) },
            "authorizationList": kind.authorizations.map { .array($0.map(\.json)) },
            "blobVersionedHashes": kind.blobs.map { .array($0.hashes.map { .prefixedHex($0.bytes) }) },
        ])
        return [JSON.Member("transaction", fields)]
    }

    package static func signature(of signed: EthereumSignedTransaction) -> EthereumSignature { signed.signature }
}

extension EthereumAuthorization {
    package var canonicalMembers: [JSON.Member] {
        let fields: JSON = ["chainId": .quantity(chainID), "address": .address(delegate), "nonce": .quantity(nonce)]
        return [JSON.Member("authorization", fields)]
    }

    package static func signature(of signed: EthereumSignedAuthorization) -> EthereumSignature { signed.signature }
}

extension EthereumMessage {
    package var canonicalMembers: [JSON.Member] { [JSON.Member("message", .prefixedHex(bytes))] }
}

extension EthereumTypedData {
    package var canonicalMembers: [JSON.Member] {
        [JSON.Member("digest", .prefixedHex(digest.bytes)), JSON.Member("typedData", source)]
    }
}

extension EthereumOpaqueData {
    package var canonicalMembers: [JSON.Member] { [JSON.Member("digest", .prefixedHex(digest.bytes))] }
}

extension EthereumSignable where Signed == EthereumSignature {
    package static func signature(of signed: EthereumSignature) -> EthereumSignature { signed }
}
