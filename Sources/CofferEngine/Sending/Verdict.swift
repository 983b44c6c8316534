import CofferEncoding

/// A node's definite rejection of a transaction, recognized by the text of its error.
///
/// Only the wordings that are listed here count. Any other error, such as "nonce too low", "already known" or a gateway's
/// failure, may be the answer to a second copy of a transaction that was taken. geth also keeps a transaction that it
/// calls underpriced, or that finds its pool full, and tries it again later.
enum Verdict: String, CaseIterable {
    case unaffordable = "the account cannot pay its value and its fee"
    case badGas = "its gas limit is too low for it, or too high for a block"
    case cheap = "its fee is below what the node takes"
    case invalid = "the node does not take a transaction of this kind, size or fee"
    case nonceOccupied = "the node has another transaction with its nonce, whose fee is not low enough to replace"

    init?(words: String) {
        guard let verdict = Self.allCases.first(where: { Self.says(words, anyOf: $0.phrases) }) else { return nil }
        self = verdict
    }

    /// Whether the node says that it has the transaction already, or that its nonce has just been mined.
    static func isDuplicate(_ words: String) -> Bool {
        says(words, anyOf: ["already", "knowntransaction", "noncetoolow", "oldnonce"])
    }

    /// Whether the error's text contains one of the phrases. Only letters are compared, in lower case, because nodes
    /// differ in capitals and punctuation.
    private static func says(_ words: String, anyOf phrases: [String]) -> Bool {
        let letters = words.lowercased().utf8.filter(\.isASCIILetter)
        return phrases.contains { phrase in letters.indices.contains { letters[$0...].starts(with: phrase.utf8) } }
    }

    /// The wordings of geth, Erigon, Nethermind, Besu, reth, Anvil, Hardhat and py-evm.
    private var phrases: [String] {
        switch self {
        case .unaffordable:
            ["insufficientfunds", "upfrontcostexceeds", "haveenoughfunds", "haveenoughbalance", "cannotafford"]
        case .badGas:
            [
                "intrinsicgastoolow", "intrinsicgasexceeds", "insufficientgas", "exceedsblockgaslimit",
                "gaslimittoohigh",
            ]
        case .cheap: ["lessthanblockbasefee", "gaspricebelow"]
        case .invalid:
            [
                "oversizeddata", "invalidsender", "invalidchainid", "typenotsupported", "onlyreplayprotected",
                "exceedstheconfiguredcap", "feecapexceeded", "initcodesize",
            ]
        case .nonceOccupied: ["replacementtransactionunderpriced", "couldnotreplaceexisting", "replacementnotallowed"]
        }
    }
}
