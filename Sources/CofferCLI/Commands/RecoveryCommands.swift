import Coffer

extension Command {
    private static let checkedFile: Parameter = .argument("FILE", "One share, or a whole recovery key")

    static let recoveryCheck: Command = Command(
        "recovery check", summary: "Check one share, and say which set it belongs to",
        details: """
            It needs no wallet and no other share, and shows nothing secret. Type a printed share into a file and check
            it, to know that the page is still whole. The wallet and recovery key are those that the page's notes name.
            """,
        parameters: [checkedFile], example: "coffer recovery check share-2.txt"
    ) { call in
        switch try RecoveryFile(reading: call.value(checkedFile)) {
        case .key(let key):
            call.output.print(
                "The file holds the whole recovery key \(key.id)",
                json: ["kind": "key", "recoveryKey": .string(key.id)])
        case .share(let page):
            let (share, family) = (page.share, page.share.family)
            var json: JSON = [
                "kind": "share", "share": .integer(share.index + 1), "threshold": .integer(share.threshold),
                "set": .integer(family.identifier), "walletId": page.walletID.map(JSON.string) ?? .null,
                "recoveryKey": page.recoveryKeyID.map(JSON.string) ?? .null,
            ]
            var lines = [
                "Share \(share.index + 1) of the set \(family.identifier) is whole; \(share.threshold) are needed"
            ]
            if family.groupCount > 1 {
                (json["group"], json["groupThreshold"]) = (.integer(share.group + 1), .integer(family.groupThreshold))
                lines.append("It is in group \(share.group + 1); \(family.groupThreshold.counted("group")) must be met")
            }
            lines += page.walletID.map { ["Its notes name the wallet \($0)"] } ?? []
            lines += page.recoveryKeyID.map { ["Its notes name the recovery key \($0)"] } ?? []
            call.output.print(lines.joined(separator: "\n"), json: json)
        }
    }
}
