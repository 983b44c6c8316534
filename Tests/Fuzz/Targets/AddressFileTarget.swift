import Coffer
import CofferSystem

/// A file of addresses gives the same list whether it comes at once or a few bytes at a time, and the list reads back.
struct AddressFileTarget: FuzzTarget {
    static let name = "address-file"

    init(folder: String) {}

    func seeds() -> [[UInt8]] {
        let (ether, bitcoin) = ("0x" + String(repeating: "35", count: 20), "bc1qcr8te4kr609gcawutmrza0j4xv80jy8z306fyu")
        let texts = [
            "# customers\n\(ether)\n\n\(bitcoin)", "name,address\r\n\"Lee, Ann\",\(ether)\r\nBo,\(bitcoin)\r\n",
            "sep=;\n#;Wallet address;note\n1;\(ether);\"two\nlines\"\n",
        ]
        return texts.map { Array($0.utf8) } + ["address\tnote\n\(bitcoin)\t\n".inUTF16]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        let whole = try addresses(in: MemorySource(input))
        try require(addresses(in: Trickle(input)) == whole, "the list does not depend on how the bytes arrive")
        guard let whole else { return false }
        let shown = whole.map(\.description).joined(separator: "\n")
        try require(addresses(in: MemorySource(Array(shown.utf8))) == whole, "the list is read as it is shown")
        return true
    }

    private func addresses(in source: some ByteSource) throws -> [ListedAddress]? {
        try unlessRefused { try AddressFile(reading: source).addresses }
    }
}
