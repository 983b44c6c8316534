import Coffer
import CofferSystem

extension Command {
    static let seal: Command = Command(
        "seal", summary: "Encrypt data so that only this wallet opens it",
        details: "It opens on every machine of the wallet, through every rotation and restore.",
        parameters: [.input("The data")], example: "coffer seal api-key.txt > api-key.sealed"
    ) { call in
        let bytes = try call.input().readAll(limit: .message)
        call.output.print(bytes: try call.wallet().seal(bytes), named: "sealed")
    }

    static let unseal: Command = Command(
        "unseal", summary: "Open sealed data", parameters: [.input("The sealed data")],
        example: "coffer unseal api-key.sealed"
    ) { call in
        let sealed = try call.input().readAll(limit: .encryptedMessage)
        call.output.print(bytes: try call.wallet().unseal(sealed), named: "data")
    }
}
