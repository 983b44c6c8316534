import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferPolicy

extension Service {
    /// The most addresses that one request may add, and the most that it may remove.
    static let mostListChanges: Int = 10_000
    static let listRequestLimit: SizeLimit = SizeLimit("a change of a list", mebibytes: 2)

    func patchList(_ request: RouteRequest) throws -> Response {
        let tooMany = CofferError.tooLarge(
            "one request may add \(Self.mostListChanges) addresses at most, and remove as many", hint: "split it")
        // Commas are counted before parsing, since a tree of many small values is far larger than its text.
        guard request.body.count(where: { $0 == UInt8(ascii: ",") }) <= 2 * Self.mostListChanges else { throw tooMany }
        let fields = try JSONField(JSON(parsing: request.body, limit: Self.listRequestLimit)).object(allowing: [
            "add", "remove",
        ])
        func addresses(_ name: String) throws -> [ListedAddress] {
            guard fields[name]?.value.array?.count ?? 0 <= Self.mostListChanges else { throw tooMany }
            return try fields[name]?.map { try $0.parsed(by: ListedAddress.init(parsing:)) } ?? []
        }
        let change = try PatchListRequest(request.parameter, add: addresses("add"), remove: addresses("remove"))
        return .json(try engine.perform(change, as: request.principal).json)
    }
}
