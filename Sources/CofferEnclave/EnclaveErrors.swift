import CofferEncoding

// The failures that several enclaves share.
extension CofferError {
    static let emptyPassphrase: CofferError = CofferError(
        .locked, "the passphrase is empty", hint: "choose a long one: it is what guards the enclave key")

    static func damagedKey(of enclave: String) -> CofferError {
        CofferError(
            .damaged, "\(enclave)'s key is damaged, or comes from a newer Coffer",
            advice: "use the newest Coffer, or \(.recover)")
    }

    static func enclaveKeyGone(_ cause: String) -> CofferError {
        CofferError(
            .locked, cause, advice: "use the device that has the key, or \(.recover) with the recovery file")
    }

    static func labelTaken(_ label: String, in enclave: String) -> CofferError {
        CofferError(.exists, "\(enclave) already has a key labelled \(label.quoted)", hint: "use a new label")
    }
}
