import CofferEncoding
import CofferStorage

/// The kinds of item that a wallet keeps. Each is one service of the keychain.
package enum ItemKind: String, Sendable, CaseIterable {
    case manifest, list, key, account, range, address, descriptor, p256, stored

    package init?(service: String) {
        self.init(rawValue: String(service.dropFirst("coffer.".count)))
    }

    package var service: String { "coffer.\(rawValue)" }

    package func name(_ account: String) -> ItemName { ItemName(service: service, account: account) }
}

/// A value that is stored as one item: a JSON object with a format version, under a MAC.
package protocol Record: Sendable {
    static var kind: ItemKind { get }

    /// The item's account: printable ASCII, and at most a few hundred bytes.
    var account: String { get }
    /// A line for people who browse the keychain.
    var label: String { get }
    /// An object, to which the format version is added.
    var content: JSON { get }

    init(account: String, content: JSONFields) throws
}

extension Record {
    package var label: String { "Coffer \(Self.kind.rawValue)" }
    package var name: ItemName { Self.kind.name(account) }
}

/// A record as it was read, with the exact bytes that a conditional write can expect.
package struct Stored<Value: Record>: Sendable {
    package let name: ItemName
    package let data: [UInt8]?
    /// Nil if the item is absent.
    package let value: Value?

    package var unchanged: Expectation { Expectation(name, holds: data) }
}

/// The version that every stored JSON document of this Coffer carries.
package enum StoredFormat {
    package static let version: Int = 2

    /// The object with the version as its first member.
    package static func stamp(_ content: JSON) -> JSON {
        guard case .object(let members) = content else { return content }
        return .object([JSON.Member("format", .integer(version))] + members)
    }

    /// Reads a stored document. Whatever is wrong with it is `damaged`, and a newer format is named as such.
    package static func read<Value>(
        _ subject: @autoclosure () -> String, _ document: @autoclosure () throws -> JSON,
        _ body: (JSONFields) throws -> Value
    ) throws -> Value {
        do {
            let fields = try JSONField(document()).object()
            let format = try fields.required("format").integer(Int.self)
            guard format > version else { return try body(fields) }
            throw CofferError.newerFormat(of: subject(), format: format, known: version)
        } catch let error as CofferError where error.code == .badInput || error.code == .usage {
            throw CofferError.damaged("\(subject()) is damaged: \(error.message)")
        }
    }
}

extension CofferError {
    /// Stored data that fails its check.
    package static func damaged(_ message: String) -> CofferError {
        CofferError(
            .damaged, message,
            advice: "keep a copy of the wallet, find out what wrote to it, and if need be \(.restore)")
    }
}
