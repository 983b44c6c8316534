import CofferEncoding
import CofferKeyFiles
import CofferSecrets
import CofferTestSupport
import Testing

@Suite(.enabled(if: Vectors.areAvailable, "the vectors are absent")) struct ShareVectorTests {
    @Test func `the vectors of SLIP-39 give their secret, or are refused`() throws {
        let rows = try Vectors.json("keys/slip39/vectors.json").list()
        #expect(rows.count == 45)
        for row in rows {
            let cells = try row.list()
            let texts = try cells[1].list().compactMap(\.string)
            var found = ""
            do {
                let shares = try texts.map { try Share(parsing: SecretBytes(copying: $0.utf8)) }
                found = try Share.combine(shares, passphrase: "TREZOR").withBytes { Array($0).hex }
                let written = try shares.map { try $0.text().withBytes { String(decoding: $0, as: UTF8.self) } }
                #expect(written.map { $0.split(whereSeparator: \.isWhitespace).joined(separator: " ") } == texts)
            } catch let error as CofferError {
                #expect(error.code == .badInput)
            }
            #expect(found == cells[2].string, "\(cells[0])")
        }
    }
}
