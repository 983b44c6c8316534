import CofferEncoding

/// A BIP-32 path from a root, such as `m/44'/60'/0'/0/7`.
public struct DerivationPath: Hashable, Sendable, CustomStringConvertible {
    /// The child numbers, in which the top bit marks a hardened step.
    public let steps: [UInt32]

    /// The bit that marks a hardened step.
    package static let hardened: UInt32 = 0x8000_0000
    /// The empty path, `m`.
    package static let root: DerivationPath = DerivationPath(steps: [])
    /// An extended key keeps its depth in one byte, so no longer path can be derived.
    package static let depthLimit: Int = 255

    /// Makes a path from child numbers.
    package init(steps: [UInt32]) {
        self.steps = steps
    }

    /// Reads a path with or without its `m/`. A hardened step ends in `'`, `h` or `H`.
    public init(parsing text: String) throws {
        func reject(_ problem: String) -> CofferError {
            CofferError(.badInput, "the path \(text.quoted) \(problem)", hint: "write a path like m/44h/60h/0h/0/0")
        }
        var parts = text.trimmed.split(
            separator: "/", maxSplits: Self.depthLimit + 1, omittingEmptySubsequences: false)[...]
        if parts.first?.lowercased() == "m" { parts.removeFirst() }
        guard parts.count <= Self.depthLimit else { throw reject("has more than \(Self.depthLimit) steps") }
        steps = try parts.map { part in
            let isHardened = part.last.map("'’hH".contains) ?? false
            let digits = part.dropLast(isHardened ? 1 : 0)
            guard digits.utf8.allSatisfy(\.isASCIIDigit), let index = UInt32(digits), index < Self.hardened else {
                throw reject("has a step that is not a number below 2147483648")
            }
            return isHardened ? index | Self.hardened : index
        }
    }

    /// The path one step further down.
    package func appending(_ step: UInt32) -> DerivationPath { DerivationPath(steps: steps + [step]) }

    /// The path up to and including its last hardened step. Only this part needs a private key to derive.
    package var hardenedPrefix: DerivationPath {
        DerivationPath(steps: Array(steps[..<(steps.lastIndex { $0 >= Self.hardened }.map { $0 + 1 } ?? 0)]))
    }

    /// The path without its last step.
    package var parent: DerivationPath { DerivationPath(steps: steps.dropLast()) }

    /// The steps, each after a slash, with `mark` on the hardened ones.
    package func suffix(mark: String) -> String {
        steps.reduce(into: "") { $0 += "/\($1 & ~Self.hardened)\($1 >= Self.hardened ? mark : "")" }
    }

    /// The path as BIP-44 writes it.
    public var description: String { "m" + suffix(mark: "'") }
}

extension DerivationPath {
    /// Converts an address's index to an unhardened step, or throws if it is out of range.
    package static func step(index: Int) throws -> UInt32 {
        guard let step = UInt32(exactly: index), step < hardened else {
            throw CofferError(.badInput, "the index \(index) is out of range", hint: "use indices from 0 to 2147483647")
        }
        return step
    }
}
