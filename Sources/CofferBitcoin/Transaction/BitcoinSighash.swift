import CofferEncoding

/// A sighash type: which parts of its transaction a signature covers.
public struct BitcoinSighash: Hashable, Sendable, CustomStringConvertible {
    let value: UInt32

    /// Taproot's shorter spelling of `all`.
    public static let `default`: BitcoinSighash = BitcoinSighash(value: 0)
    /// Every input and every output.
    public static let all: BitcoinSighash = BitcoinSighash(value: 1)
    /// Every input and no output: whoever holds the signature chooses where the coins go.
    public static let noOutputs: BitcoinSighash = BitcoinSighash(value: 2)
    /// Every input, and only the output at the signed input's index.
    public static let single: BitcoinSighash = BitcoinSighash(value: 3)

    /// The same outputs, but no input other than the signed one.
    public var anyoneCanPay: BitcoinSighash { BitcoinSighash(value: max(value, 1) | 0x80) }

    private static let named: KeyValuePairs<String, BitcoinSighash> = [
        "DEFAULT": .default, "ALL": .all, "NONE": .noOutputs, "SINGLE": .single,
        "ALL|ANYONECANPAY": .all.anyoneCanPay, "NONE|ANYONECANPAY": .noOutputs.anyoneCanPay,
        "SINGLE|ANYONECANPAY": .single.anyoneCanPay,
    ]

    init(value: UInt32) {
        self.value = value
    }

    /// Reads a name such as `SINGLE|ANYONECANPAY`, in any letter case and with or without `SIGHASH_`.
    public init(parsing text: String) throws {
        let words = text.uppercased().split(separator: "|", omittingEmptySubsequences: false).map { String($0).trimmed }
        let name = words.map { $0.dropFirst($0.hasPrefix("SIGHASH_") ? 8 : 0) }.joined(separator: "|")
        guard let known = Self.named.first(where: { $0.key == name }) else {
            throw CofferError(
                .badInput, "\(text.quoted) is not a sighash type",
                hint: "use \(Self.named.map(\.key).listed(with: "or"))")
        }
        self = known.value
    }

    /// Whether Bitcoin gives the value a meaning.
    var isDefined: Bool { value <= 3 || (0x81...0x83).contains(value) }
    var coversOtherInputs: Bool { value & 0x80 == 0 }
    var coversNoOutput: Bool { value & 0x1F == 2 }
    var coversOneOutput: Bool { value & 0x1F == 3 }
    var coversAllOutputs: Bool { !coversNoOutput && !coversOneOutput }
    /// The byte that is appended to a signature to give its type. Taproot's default type has none.
    var suffix: [UInt8] { self == .default ? [] : [UInt8(truncatingIfNeeded: value)] }

    /// The name that Bitcoin Core gives the type.
    public var description: String {
        Self.named.first { $0.value == self }?.key ?? "0x" + String(value, radix: 16)
    }
}
