/// What a journal entry is about. The names are part of the stored format. Ethereum's requests bring their own.
package struct JournalAction: Hashable, Sendable {
    package let name: String

    package init(_ name: String) {
        self.name = name
    }

    /// The entry that goes before a change which grants something.
    package var beginning: JournalAction { JournalAction(name + ".begin") }

    /// A request to sign that was refused before it was looked at.
    package static let sign: JournalAction = JournalAction("sign")
    /// Refusals that came too fast to have an entry each.
    package static let refusalCount: JournalAction = JournalAction("refusal.count")

    package static let keyNew: JournalAction = JournalAction("key.new")
    package static let keyImport: JournalAction = JournalAction("key.import")
    package static let keyRotate: JournalAction = JournalAction("key.rotate")
    package static let keyDisable: JournalAction = JournalAction("key.disable")
    package static let keyEnable: JournalAction = JournalAction("key.enable")
    package static let keyDelete: JournalAction = JournalAction("key.delete")
    package static let keyExport: JournalAction = JournalAction("key.export")

    package static let deriveAddresses: JournalAction = JournalAction("addresses.derive")
    package static let bitcoinSign: JournalAction = JournalAction("btc.sign")
    package static let bitcoinSignMessage: JournalAction = JournalAction("btc.sign-message")
    package static let send: JournalAction = JournalAction("eth.send")
    package static let descriptorRegister: JournalAction = JournalAction("descriptor.register")

    package static let walletRecover: JournalAction = JournalAction("wallet.recover")
    package static let walletBackup: JournalAction = JournalAction("wallet.backup")
    package static let backupKeep: JournalAction = JournalAction("backup.keep")
    package static let walletRestore: JournalAction = JournalAction("wallet.restore")
    package static let walletInit: JournalAction = JournalAction("wallet.init")
    package static let journalRestart: JournalAction = JournalAction("journal.restart")
    package static let walletJoin: JournalAction = JournalAction("wallet.join")
    package static let journalCheck: JournalAction = JournalAction("journal.check")
    package static let journalRepin: JournalAction = JournalAction("journal.repin")
    package static let journalExport: JournalAction = JournalAction("journal.export")
    package static let journalArchive: JournalAction = JournalAction("journal.archive")
    package static let journalClock: JournalAction = JournalAction("journal.clock")
    package static let limitCarry: JournalAction = JournalAction("limit.carry")
    package static let walletRepin: JournalAction = JournalAction("wallet.repin")

    package static let enclaveRotate: JournalAction = JournalAction("enclave.rotate")
    package static let enclaveApprove: JournalAction = JournalAction("enclave.approve")
    package static let enclaveRetire: JournalAction = JournalAction("enclave.retire")
    package static let recoveryReplace: JournalAction = JournalAction("recovery.replace")

    package static let p256Attach: JournalAction = JournalAction("p256.attach")
    package static let p256Sign: JournalAction = JournalAction("p256.sign")
    package static let p256Decrypt: JournalAction = JournalAction("p256.decrypt")
    package static let p256New: JournalAction = JournalAction("p256.new")
    package static let p256Delete: JournalAction = JournalAction("p256.delete")
    package static let storedDelete: JournalAction = JournalAction("stored.delete")
    package static let storedAdd: JournalAction = JournalAction("stored.add")

    package static let clientAdd: JournalAction = JournalAction("client.add")
    package static let clientRotate: JournalAction = JournalAction("client.rotate")
    package static let clientRevoke: JournalAction = JournalAction("client.revoke")
    package static let policySet: JournalAction = JournalAction("policy.set")
    package static let listSet: JournalAction = JournalAction("list.set")
    package static let listEdit: JournalAction = JournalAction("list.edit")
    package static let listDelete: JournalAction = JournalAction("list.delete")

    package static let userAdd: JournalAction = JournalAction("user.add")
    package static let userInvite: JournalAction = JournalAction("user.invite")
    package static let userEnrol: JournalAction = JournalAction("user.enrol")
    package static let userSignIn: JournalAction = JournalAction("user.sign-in")
    package static let userRemove: JournalAction = JournalAction("user.remove")
    package static let quorumSet: JournalAction = JournalAction("quorum.set")
    package static let walletFreeze: JournalAction = JournalAction("wallet.freeze")
    package static let walletUnfreeze: JournalAction = JournalAction("wallet.unfreeze")

    /// A change was asked for, and waits for approval.
    package static let requestOpen: JournalAction = JournalAction("request.open")
    package static let requestApprove: JournalAction = JournalAction("request.approve")
    package static let requestReject: JournalAction = JournalAction("request.reject")
    /// A change has used up its approval. The change's own entries follow.
    package static let requestUse: JournalAction = JournalAction("request.use")
    /// Only in a payload: several transactions that are approved together.
    package static let batch: JournalAction = JournalAction("batch")
}
