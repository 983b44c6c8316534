import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

@testable import CofferEthereum

@Suite(.enabled(if: Vectors.areAvailable, "the public vectors are not here"))
struct TypedDataVectorTests {
    @Test func `the Mail example is signed byte for byte, as an object and as a string`() throws {
        let vector = try Vectors.json("ethereum/eip712-mail.json")
        let object = try vector.field("typedData").value
        for json in [object, .string(object.description)] {
            let data = try EthereumTypedData(json: JSONField(json))
            #expect(try data.digest.bytes == vector.hex("digest"))
            let signature = try TestSigner(vector.hex("privateKey")).sign(data)
            #expect(try signature.bytes == vector.hex("signature"))
            #expect(try signature.signer(of: data.digest) == vector.field("address").address())
        }
    }

    @Test func `the records of ethers give their digests, with the domain's type inferred`() throws {
        let records = try Vectors.json("ethereum/ethers-typed-data.json").list()
        #expect(records.count == 60)
        for record in records {
            let json = JSON.members([
                "types": record["types"], "primaryType": record["primaryType"], "domain": record["domain"],
                "message": record["data"],
            ])
            #expect(try EthereumTypedData(json: JSONField(json)).digest.bytes == record.hex("digest"))
        }
    }

    @Test(arguments: [
        ("arraytype_overload", "\"Person[]\""), ("datamismatch_1", "message.contents"),
        ("malformeddomainkeys", "domain.verifyingContract"),
        ("nonexistant_type", "Blahonga"), ("nonexistant_type2", "completely different"),
        ("toolargeuint", "message.test"), ("toolargeuint2", "message.test"), ("unconvertiblefloat", "message.test"),
        ("unconvertiblefloat2", "message.test"),
    ])
    func `what geth refuses is refused for the same fault`(name: String, fault: String) throws {
        let json = try strictlySpelt(geth("expfail_\(name)"))
        #expect(isBadInput(naming: fault) { try EthereumTypedData(json: JSONField(json)) })
    }

    @Test func `a member that geth refuses as extra is left out and named`() throws {
        let data = try EthereumTypedData(json: JSONField(strictlySpelt(geth("expfail_extradata"))))
        #expect(data.remark?.contains("message.blahonga") == true)
        #expect(data.message["blahonga"] == nil)
    }

    /// Two of the three files that geth accepts are left out as they stand, each for the looseness that it names.
    @Test(arguments: [("custom_arraytype", nil), ("arrays-1", "\"uint[]\" is unknown"), ("eip712", "checksum")])
    func `what geth accepts is accepted once it is spelt strictly`(name: String, looseness: String?) throws {
        let json = try geth(name)
        if let looseness { #expect(isBadInput(naming: looseness) { try EthereumTypedData(json: JSONField(json)) }) }
        #expect(
            failure { try EthereumTypedData(json: JSONField(looseness == nil ? json : strictlySpelt(json))) } == nil)
    }

    private func geth(_ name: String) throws -> JSON { try Vectors.json("ethereum/geth-typed-data/\(name).json") }

    /// geth lets an address fail its checksum, an integer end in `.0`, and `uint` stand for `uint256`.
    private func strictlySpelt(_ json: JSON) -> JSON {
        switch json {
        case .object(let members): .object(members.map { JSON.Member($0.name, strictlySpelt($0.value)) })
        case .array(let elements): .array(elements.map(strictlySpelt))
        case .number(let digits) where digits.hasSuffix(".0"): .number(String(digits.dropLast(2)))
        case .string(let text) where text.hasPrefix("0x"): .string(text.lowercased())
        case "uint[]": "uint256[]"
        default: json
        }
    }
}
