import CofferEncoding
import CofferSecrets

/// Into how many shares a recovery key is split, and how many of them bring it back.
public struct ShareScheme: Hashable, Sendable, CustomStringConvertible {
    /// How many shares are needed.
    public let threshold: Int
    /// How many shares there are.
    public let count: Int

    /// At least two shares must be needed, or each would be the whole key. SLIP-39 allows 16 at most.
    public init(threshold: Int, of count: Int) throws {
        guard threshold >= 2, threshold <= count, count <= 16 else {
            throw CofferError(
                .usage, "a key cannot be split so that \(threshold) of \(count) shares bring it back",
                hint: "make at most 16 shares, of which at least 2 are needed, such as 3-of-5")
        }
        (self.threshold, self.count) = (threshold, count)
    }

    /// Reads what `description` gives.
    package init(parsing text: String) throws {
        let parts = text.lowercased().split { $0 == "-" || $0 == " " }
        guard parts.count == 3, parts[1] == "of", let threshold = Int(parts[0]), let count = Int(parts[2]) else {
            throw CofferError(.usage, "\(text.quoted) is not a number of shares", hint: "write it like 3-of-5")
        }
        try self.init(threshold: threshold, of: count)
    }

    /// Such as `3-of-5`.
    public var description: String { "\(threshold)-of-\(count)" }
}

extension Share {
    /// Splits a secret of 16 or more bytes, an even number, into one group of extendable shares with no passphrase.
    package static func split(_ secret: SecretBytes, as scheme: ShareScheme) throws -> [Share] {
        let family = Family(
            identifier: try randomBytes(2).reduce(0) { $0 << 8 | Int($1) } >> 1, isExtendable: true,
            iterationExponent: 1, groupThreshold: 1, groupCount: 1)
        return try scrubbing(.deep) {
            let encrypted = try family.feistel(secret, rounds: [0, 1, 2, 3], passphrase: "")
            return try Shamir.split(encrypted, threshold: scheme.threshold, count: scheme.count).enumerated().map {
                Share(family: family, group: 0, index: $0, threshold: scheme.threshold, value: $1)
            }
        }
    }

    /// The secret of enough shares, in any order. Every share must belong, even one that is not needed.
    ///
    /// Coffer's shares have no passphrase. SLIP-39's vectors do, and any passphrase gives some secret.
    package static func combine(_ shares: [Share], passphrase: String = "") throws -> SecretBytes {
        guard let first = shares.first else { throw tooFew("no share was given") }
        let family = first.family
        guard shares.allSatisfy({ $0.family == family && $0.value.count == first.value.count }) else {
            let sets = Set(shares.map(\.family.identifier)).sorted().map(String.init)
            throw mixed(sets.count > 1 ? "they come from the sets \(sets.listed())" : "they come from different sets")
        }
        return try scrubbing(.deep) {
            let groups: [Shamir.Point] = try Dictionary(grouping: shares, by: \.group).sorted { $0.key < $1.key }.map {
                (UInt8($0.key), try combine(group: $0.value))
            }
            guard groups.count >= family.groupThreshold else {
                throw tooFew("\(family.groupThreshold) groups are needed, and there are shares of \(groups.count)")
            }
            guard let encrypted = try Shamir.combine(groups, threshold: family.groupThreshold) else { throw misfit }
            return try family.feistel(encrypted, rounds: [3, 2, 1, 0], passphrase: passphrase)
        }
    }

    private static func combine(group shares: [Share]) throws -> SecretBytes {
        let threshold = shares[0].threshold
        var points: [Shamir.Point] = []
        for share in shares {
            let twin = points.first { $0.x == share.index }
            guard share.threshold == threshold, twin?.y.equals(share.value) != false else { throw misfit }
            if twin == nil { points.append((UInt8(share.index), share.value)) }
        }
        guard points.count >= threshold else {
            let given = points.map { String($0.x + 1) }.listed()
            throw tooFew(
                "\(threshold) are needed, and only \(points.count == 1 ? "share \(given) was" : "shares \(given) were") given"
                    + (points.count < shares.count ? " (one of them twice)" : ""))
        }
        guard let secret = try Shamir.combine(points, threshold: threshold) else { throw misfit }
        return secret
    }

    private static func tooFew(_ count: String) -> CofferError {
        CofferError(.badInput, "too few shares: \(count)", hint: "give more shares of the same set, each in its file")
    }

    private static func mixed(_ reason: String) -> CofferError {
        CofferError(
            .badInput, "the shares are mixed: \(reason)",
            hint: "give only shares of one set, which all begin with the same two words")
    }

    private static var misfit: CofferError { mixed("each is whole, but they are not all of the same secret") }
}

extension Share.Family {
    /// SLIP-39's cipher. Its rounds in reverse order decrypt.
    fileprivate func feistel(_ input: SecretBytes, rounds: [UInt8], passphrase: String) throws -> SecretBytes {
        let half = input.count / 2
        let prefix = isExtendable ? [] : Array("shamir".utf8) + [UInt8(identifier >> 8), UInt8(identifier & 0xFF)]
        let kdf = PasswordKDF.pbkdf2(hash: "SHA256", rounds: 2500 << iterationExponent)
        var (left, right) = try (input.copy(0..<half), input.copy(half..<input.count))
        for round in rounds {
            let mask = try SecretBytes(copying: prefix).appending(right).withBytes {
                try kdf.derive(half, from: SecretBytes(copying: [round] + passphrase.utf8), salt: $0)
            }
            let mixed = try SecretBytes(count: half) { mixed in
                left.withBytes { mixed.copyMemory(from: $0) }
                mask.withBytes { mask in for index in 0..<half { mixed[index] ^= mask[index] } }
            }
            (left, right) = (right, mixed)
        }
        return try right.appending(left)
    }
}
