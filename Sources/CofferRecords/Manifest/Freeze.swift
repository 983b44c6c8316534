import CofferEncoding
import CofferSystem

/// The record that the wallet is frozen: no client gets a signature, a key or an address.
package struct Freeze: Sendable {
    /// The user who froze it; nil for the operator.
    let user: String?
    let reason: String?
    /// In milliseconds since 1970.
    let time: Int

    package init(user: String?, reason: String?, time: Int) {
        (self.user, self.reason, self.time) = (user, reason, time)
    }

    package var json: JSON {
        [
            "by": user.map(JSON.string) ?? .null, "reason": reason.map(JSON.string) ?? .null,
            "since": .string(WallClock.timestamp(time)),
        ]
    }

    var stored: JSON {
        .members(["user": user.map(JSON.string), "reason": reason.map(JSON.string), "time": .integer(time)])
    }
}

extension Freeze {
    init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            user: fields["user"]?.string(), reason: fields["reason"]?.string(), time: fields.required("time").integer())
    }
}

extension Manifest {
    /// Refuses what a client asks for while the wallet is frozen. The reason is for users, so the client is not told it.
    package func requireNotFrozen() throws {
        guard freeze != nil else { return }
        throw CofferError(Refusal(.frozen), "the wallet is frozen", advice: "ask again once an admin has unfrozen it")
    }
}
