import CofferEncoding

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// Something that encrypts and authenticates data for itself alone: a `Wallet` or a `Sealer`.
public protocol Sealing {
    /// Seals at most 64 MiB.
    func seal(_ bytes: [UInt8]) throws -> [UInt8]
    /// Opens what was sealed. Anything that was changed, cut short or sealed by another is `damaged`.
    func unseal(_ sealed: [UInt8]) throws -> [UInt8]
}

extension Sealing {
    /// Seals a value's JSON.
    public func seal(encoding value: some Encodable) throws -> [UInt8] {
        let json: Data
        do {
            json = try JSONEncoder().encode(value)
        } catch {
            // The encoder's own error quotes the value.
            throw CofferError(
                .badInput, "the \(type(of: value)) cannot be written as JSON",
                hint: "check for an infinite or NaN number")
        }
        return try seal(Array(json))
    }

    /// Opens what `seal(encoding:)` made. A value of another type is `badInput`.
    public func unseal<Value: Decodable>(_ sealed: [UInt8], as _: Value.Type) throws -> Value {
        let json = Data(try unseal(sealed))
        do {
            return try JSONDecoder().decode(Value.self, from: json)
        } catch {
            throw CofferError(
                .badInput, "the sealed data is not a \(Value.self)", hint: "unseal it as the type that was sealed")
        }
    }
}

extension CofferError {
    static func sealBroken(_ problem: Phrase = "fails its check: it was changed or cut short") -> CofferError {
        CofferError(
            .damaged, cause: "the sealed data \(problem)",
            advice: "use another copy, with what sealed it, and move it as bytes and not as text")
    }
}
