import CofferEncoding

/// The methods that are passed on to the node. A node may hold accounts of its own, so a method is passed on only if it
/// is known not to use them.
enum ProxyAllowlist {
    /// Methods that are passed on by their exact names.
    private static let names: Set<String> = [
        "eth_baseFee", "eth_blobBaseFee", "eth_blockNumber", "eth_call", "eth_callMany", "eth_capabilities",
        "eth_config", "eth_createAccessList", "eth_feeHistory", "eth_fillTransaction", "eth_gasPrice", "eth_getAccount",
        "eth_getAccountInfo", "eth_hashrate", "eth_maxPriorityFeePerGas", "eth_mining", "eth_newBlockFilter",
        "eth_newFilter", "eth_newPendingTransactionFilter", "eth_protocolVersion", "eth_sendRawTransaction",
        "eth_sendRawTransactionConditional", "eth_sendRawTransactionSync", "eth_syncing", "eth_uninstallFilter",
    ]
    /// Prefixes of read-only methods. Nodes keep adding such methods, so they cannot all be listed by name.
    private static let families: [String] = ["eth_get", "eth_estimate", "eth_simulate", "net_", "web3_"]
    /// A method with one of those prefixes is still refused if its name contains one of these words, in any letter
    /// case.
    private static let accountWords: [String] = [
        "account", "coinbase", "crypt", "key", "personal", "sendtransaction", "sign", "unlock", "wallet",
    ]

    static func allows(_ method: String) -> Bool {
        let bytes = method.utf8
        guard bytes.count <= 64, bytes.count(where: { !$0.isASCIILetter && !$0.isASCIIDigit }) == 1 else {
            return false
        }
        if names.contains(method) { return true }
        let lowered = method.lowercased()
        return families.contains(where: method.hasPrefix)
            && !accountWords.contains { word in lowered.indices.contains { lowered[$0...].hasPrefix(word) } }
    }
}
