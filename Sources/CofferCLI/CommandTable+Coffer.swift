extension CommandTable {
    /// Every command of `coffer`, in the order that help and the manual show them.
    package static let coffer: CommandTable = CommandTable([
        Section(
            "Wallet",
            [.initialize, .status, .verify, .backup, .restore, .recover, .recoveryCheck, .join, .repin, .doctor]),
        Section("Enclave keys", [.enclaveList, .enclaveRotate, .enclaveApprove, .enclaveRetire]),
        Section(
            "Keys",
            [.keyNew, .keyImport, .keyList, .keyShow, .keyRotate, .keyDisable, .keyEnable, .keyDelete, .keyExport]),
        Section(
            "Ethereum",
            [
                .ethAddress, .ethSign, .ethSignMessage, .ethSignTypedData, .ethSignAuthorization, .ethInspect,
                .ethVerifyMessage,
            ]),
        Section(
            "Bitcoin",
            [
                .btcAddress, .btcDescriptor, .btcXpub, .btcExport, .btcRegister, .btcSign, .btcInspect, .btcSignMessage,
                .btcVerifyMessage, .btcSigner,
            ]),
        Section(
            "P-256 keys",
            [
                .p256New, .p256List, .p256Public, .p256Sign, .p256Verify, .p256Encrypt, .p256Decrypt, .p256Attach,
                .p256Delete,
            ]),
        Section("Sealing", [.seal, .unseal]),
        Section("Clients", [.clientAdd, .clientList, .clientRevoke, .clientRotate]),
        Section(
            "People", [.userAdd, .userInvite, .userList, .userRemove, .quorumSet, .quorumShow, .freeze, .unfreeze]),
        Section("Policy", [.policySet, .policyShow, .policyHistory, .policyUsage, .policyTest]),
        Section(
            "Address lists",
            [.addressListSet, .addressListAdd, .addressListRemove, .addressListShow, .addressListDelete]),
        Section("Service", [.serve]),
        Section(
            "Requests",
            [
                .requestList, .requestShow, .requestApprove, .requestReject, .requestSpeedUp, .requestCancel,
                .requestResume,
            ]),
        Section(
            "Journal",
            [
                .journalList, .journalHead, .journalVerify, .journalReindex, .journalReport, .journalPublicKey,
                .journalExport, .journalArchive,
            ]),
        Section("Fixtures", [.fixturesRun, .fixturesRecord]),
        Section("Help", [.manual, .completions]),
    ])
}
