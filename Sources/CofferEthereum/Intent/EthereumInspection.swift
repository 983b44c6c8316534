import CofferCrypto
import CofferEncoding

/// A request in plain words, for a person to read before it is signed. Its text is safe to print on a terminal.
public struct EthereumInspection: Sendable, CustomStringConvertible {
    /// What the request would do.
    public let intent: EthereumIntent
    /// One sentence that says what the request would do.
    public internal(set) var summary: String = ""
    /// What a careful person would want pointed out: an unlimited approval, a permit, a delegation, no chain id.
    public internal(set) var warnings: [String] = []
    /// What the input had that is not signed. It is for whoever gave the input, and is no part of the description.
    package internal(set) var remark: String?
    package private(set) var details: [(label: String, text: String)] = []

    init(of request: some EthereumSignable, from signer: EthereumAddress? = nil) {
        self.init(intent: request.intent(from: signer))
    }

    init(intent: EthereumIntent) {
        self.intent = intent
        if let chainID = intent.chainID {
            add("chain", EthereumChain(id: chainID).map { "\(chainID) (\($0.name))" } ?? chainID.description)
        }
        add("from", intent.from?.description)
    }

    /// Reads a transaction, signed or not, typed data or an authorization. Text that does not look like JSON or hex is
    /// taken as a personal message.
    public init(parsing saved: [UInt8]) throws {
        let text = try SavedText.utf8(saved)
        guard EthereumInput.isMeant(by: text) || String(validating: text, as: UTF8.self) == nil else {
            self.init(EthereumMessage(bytes: saved))
            return
        }
        switch try EthereumInput(text) {
        case .bytes(let bytes): try self.init(transactionBytes: bytes)
        case .json(let json): try self.init(json: json)
        }
    }

    private init(json: JSON) throws {
        let field = JSONField(json)
        if let bytes = json.string.flatMap({ Hex.decode($0) }) {
            try self.init(transactionBytes: bytes)
        } else if json.array != nil {
            throw field.reject("is an array", hint: "inspect one request at a time")
        } else if json["raw"] != nil {
            try self.init(result: field.object(allowing: ["raw", "hash", "from", "tx"]))
        } else if json.string != nil || ["types", "primaryType", "domain"].contains(where: { json[$0] != nil }) {
            self.init(try EthereumTypedData(json: field))
        } else if (json["address"] ?? json["contractAddress"]) == nil || (json["gas"] ?? json["gasLimit"]) != nil {
            self.init(try EthereumTransaction(json: field))
        } else if (json["r"] ?? json["signature"]) == nil {
            self.init(try EthereumAuthorization(json: field))
        } else {
            self.init(try EthereumSignedAuthorization(json: field))
        }
    }

    /// Reads what `eth sign --json` prints, or geth's `{"raw", "tx"}`. Only `raw` reaches a node, so that is described.
    private init(result fields: JSONFields) throws {
        let bytes = try fields.required("raw").hex()
        guard fields["hash"] != nil || fields["from"] != nil else {
            try self.init(transactionBytes: bytes)
            return
        }
        let signed = try EthereumSignedTransaction(bytes: bytes)
        if let field = fields["hash"], try field.word() != signed.hash {
            throw field.reject("is not the hash of \"raw\"", hint: "check that both are of one transaction")
        }
        if let field = fields["from"], try field.address() != signed.sender {
            throw field.reject("is not the sender of \"raw\"", hint: "check that both are of one transaction")
        }
        self.init(signed)
    }

    private init(transactionBytes bytes: [UInt8]) throws {
        let (transaction, signature) = try EthereumTransaction.decode(bytes)
        if let signature {
            self.init(try EthereumSignedTransaction(transaction, signature: signature))
        } else {
            self.init(transaction)
        }
    }

    /// The summary, a table of the details, and the warnings.
    public var description: String {
        let width = min(24, details.map(\.label.count).max() ?? 0)
        let rows = details.map { "  \($0)\(String(repeating: " ", count: max(0, width - $0.count)))  \($1)" }
        return ([summary] + rows + warnings.map { "Warning: \($0)." }).joined(separator: "\n")
    }

    /// The journal's form of the intent, with the summary, details and warnings added.
    package var json: JSON {
        var json = intent.json
        json["summary"] = .string(summary)
        json["details"] = .array(details.map { ["label": .string($0), "text": .string($1)] })
        json["warnings"] = .strings(warnings)
        return json
    }

    /// Adds a row, escaped for a terminal. All text from a request must pass through here, unless it is a validated
    /// name.
    mutating func add(_ label: String, _ text: String?) {
        if let text { details.append((label.printable, text.printable)) }
    }

    /// The most values of typed data, or delegations, that are shown.
    static let rowLimit: Int = 1000
}
