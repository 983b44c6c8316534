import CofferRecords

// Where the state of the wallet bears on requests that were judged earlier.
extension RequestContext {
    /// A record as it stands at this moment.
    func shown(_ record: RequestRecord) throws -> RequestRecord { record }

    /// The client whose requests alone the principal may see; nil if it may see all. One who is gone is refused.
    func visibleClient() throws -> String? {
        let snapshot = try records.snapshot()
        _ = try principal.client == nil ? snapshot.overseen(by: principal) : snapshot.seen(by: principal)
        return principal.client
    }
}
