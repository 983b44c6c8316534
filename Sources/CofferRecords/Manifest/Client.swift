import CofferCrypto
import CofferEncoding
import CofferSystem

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// A program that calls the service. The wallet keeps only hashes of its token and certificate.
public struct Client: Hashable, Sendable {
    package struct FormerToken: Hashable, Sendable {
        package let hash: [UInt8]
        /// When the old token stops working. This is by the journal's clock, so that setting the system's clock back
        /// does not revive the token.
        package let expiry: Int
        /// The same moment by the system's clock, for people to read.
        let shownExpiry: Int

        package init(hash: [UInt8], expiry: Int, shownExpiry: Int) {
            (self.hash, self.expiry, self.shownExpiry) = (hash, expiry, shownExpiry)
        }
    }

    /// When a client's token and certificate stop working. All are in milliseconds.
    package struct Expiry: Hashable, Sendable {
        /// By the journal's clock.
        package let clock: Int
        /// The same moment by the system's clock, for people to read.
        package let shown: Int

        package init(clock: Int, shown: Int) {
            (self.clock, self.shown) = (clock, shown)
        }
    }

    /// What the policy and the journal call it.
    public let name: String
    /// The SHA-256 of its TLS certificate's DER, if it has one.
    public let certificate: Digest32?

    /// The SHA-256 of its token. A token is 256 random bits and cannot be guessed, so it needs no slow hash.
    package var tokenHash: [UInt8]
    package var issued: Int
    package var former: FormerToken?
    package var expiry: Expiry?

    package init(name: String, certificate: Digest32?, tokenHash: [UInt8], issued: Int, former: FormerToken? = nil) {
        (self.name, self.certificate, self.tokenHash, self.issued, self.former) = (
            name, certificate, tokenHash, issued, former
        )
    }

    /// When its token was made.
    public var tokenDate: Date { Date(timeIntervalSince1970: Double(issued) / 1000) }
    /// When its previous token stops or stopped working, if that was given a grace period.
    public var graceEnd: Date? { former.map { Date(timeIntervalSince1970: Double($0.shownExpiry) / 1000) } }
    /// When its token and certificate stop working, if they do.
    public var expiryDate: Date? { expiry.map { Date(timeIntervalSince1970: Double($0.shown) / 1000) } }

    /// What `client list --json` prints.
    package var json: JSON {
        [
            "name": .string(name), "tokenIssued": .string(WallClock.timestamp(issued)),
            "oldTokenUntil": former.map { .string(WallClock.timestamp($0.shownExpiry)) } ?? .null,
            "certificate": certificate.map { .string($0.description) } ?? .null,
            "expires": expiry.map { .string(WallClock.timestamp($0.shown)) } ?? .null,
        ]
    }

    package var stored: JSON {
        .members([
            "name": .string(name), "token": .string(tokenHash.hex), "issued": .integer(issued),
            "former": former.map {
                ["token": .string($0.hash.hex), "expiry": .integer($0.expiry), "shownExpiry": .integer($0.shownExpiry)]
            },
            "certificate": certificate.map { .string($0.description) },
            "expiry": expiry.map { ["clock": .integer($0.clock), "shown": .integer($0.shown)] },
        ])
    }
}

extension Client {
    package init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            name: fields.required("name").string(),
            certificate: fields["certificate"].map { try Digest32(bytes: $0.hex()) },
            tokenHash: fields.required("token").hex(count: 32), issued: fields.required("issued").integer(),
            former: fields["former"].map { field in
                let former = try field.object()
                let expiry: Int = try former.required("expiry").integer()
                return try FormerToken(
                    hash: former.required("token").hex(count: 32), expiry: expiry,
                    shownExpiry: former["shownExpiry"]?.integer() ?? expiry)
            })
        expiry = try (fields["expiry"]?.object()).map {
            try Expiry(clock: $0.required("clock").integer(), shown: $0.required("shown").integer())
        }
    }
}
