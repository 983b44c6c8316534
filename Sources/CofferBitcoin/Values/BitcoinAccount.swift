import CofferCrypto
import CofferEncoding

/// An account of an hd key: `m/purpose'/coin'/number'`, under which lie a receive and a change branch.
package struct BitcoinAccount: Hashable, Sendable {
    package let type: BitcoinAddressType
    package let coinType: UInt32
    package let number: UInt32

    /// How far past the highest used index a host may put an address. A wallet's scan would not find coins further out,
    /// so a malicious host could hide them there and demand a ransom.
    package static let indexGap: Int = 10_000

    package init(type: BitcoinAddressType, coinType: UInt32, number: UInt32) throws {
        guard number < DerivationPath.hardened else {
            throw CofferError(.badInput, "there is no account \(number)", hint: "use a number below 2147483648")
        }
        self.type = type
        self.coinType = coinType
        self.number = number
    }

    /// The account whose receive or change branch has a key at `path`.
    package init?(holding path: DerivationPath) {
        let (steps, hardened) = (path.steps, DerivationPath.hardened)
        guard steps.count == 5, steps[1] >= hardened, steps[2] >= hardened, steps[3] <= 1, steps[4] < hardened,
            let type = BitcoinAddressType.allCases.first(where: { $0.purpose | hardened == steps[0] })
        else { return nil }
        self.type = type
        coinType = steps[1] - hardened
        number = steps[2] - hardened
    }

    package var path: DerivationPath {
        DerivationPath(steps: [type.purpose, coinType, number].map { $0 | DerivationPath.hardened })
    }

    /// The accounts of every type that have this coin type and number. Change may move between them.
    var family: [BitcoinAccount] {
        BitcoinAddressType.allCases.compactMap { try? BitcoinAccount(type: $0, coinType: coinType, number: number) }
    }
}

extension DerivationPath {
    /// The coin type, if the path follows a BIP that gives it one.
    package var coinType: UInt32? {
        guard steps.count >= 2, steps[1] >= Self.hardened, [44, 48, 49, 84, 86, 87].contains(steps[0] ^ Self.hardened)
        else { return nil }
        return steps[1] - Self.hardened
    }
}
