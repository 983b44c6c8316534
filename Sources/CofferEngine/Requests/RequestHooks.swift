import CofferRecords

// Where the state of the wallet bears on requests that were judged earlier.
extension RequestContext {
    /// A record as it stands at this moment.
    func shown(_ record: RequestRecord) throws -> RequestRecord { record }

    /// The client whose requests the principal may see, or nil if it may see everyone's. A client or user that has been
    /// removed is refused.
    func visibleClient() throws -> String? {
        let snapshot = try records.snapshot()
        _ = try principal.client == nil ? snapshot.overseen(by: principal) : snapshot.seen(by: principal)
        return principal.client
    }
}
