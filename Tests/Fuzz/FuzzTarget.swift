import Coffer

/// A parser, with inputs to start from and what must hold of any input at all.
protocol FuzzTarget {
    /// What `make fuzz ONLY=…` calls it.
    static var name: String { get }

    /// `folder` keeps whatever random keys the target makes, so that a saved input means the same in a later run.
    init(folder: String) throws

    func seeds() throws -> [[UInt8]]

    /// Whether the parser took the input. Any error that comes out is a fault of Coffer's.
    func accepts(_ input: [UInt8]) throws -> Bool
}

var fuzzTargets: [any FuzzTarget.Type] {
    [
        WalletFileTarget.self, KeySearchTarget.self,
        JSONTarget.self, RLPTarget.self, TransactionTarget.self, TypedDataTarget.self, PSBTTarget.self,
        DescriptorTarget.self, AddressTarget.self, KeyFileTarget.self, KeyTableTarget.self, EnvelopeTarget.self,
        BackupTarget.self, ShareTarget.self, PasskeyTarget.self, PolicyTarget.self, SSHTarget.self,
        StatementTarget.self, ABITarget.self, AddressFileTarget.self,
    ]
}

struct Fault: Error, CustomStringConvertible {
    let description: String
}

func require(_ holds: Bool, _ claim: @autoclosure () -> String) throws {
    guard holds else { throw Fault(description: "it is not so that \(claim())") }
}

/// Nil if `body` refuses as it should: with one of `codes`, a hint, and no control character for a terminal to obey.
func unlessRefused<Value>(as codes: [CofferError.Code] = [.badInput], _ body: () throws -> Value) throws -> Value? {
    do {
        return try body()
    } catch let error as CofferError where codes.contains(error.code) {
        try require(!error.hint.isEmpty, "this has a hint: \(error.message.printable)")
        try require(
            error.description.printable == error.description, "this is printable: \(error.description.printable)")
        return nil
    }
}

/// For text that is shown to a person, in lines.
func requirePrintable(_ text: String) throws {
    for line in text.unicodeScalars.split(separator: "\n").map({ String($0) }) {
        try require(line.printable == line, "this is printable: \(line.printable)")
    }
}
