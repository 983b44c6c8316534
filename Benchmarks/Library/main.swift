// Times the library from inside, and prints the mean microseconds and the last result for the benchmark to check.
// Usage: LibraryBenchmark FOLDER PASSPHRASE_FILE KEY (session COUNT | durable COUNT | psbt FILE)
// With `clients COUNT` or `deleted COUNT` it grows the manifest in one step, where commands would take one for each.

import Coffer
import CofferSystem

let arguments = CommandLine.arguments
let wallet = try Wallet.open(folder: arguments[1], passphrase: .file(arguments[2]))
let key = arguments[3]
let payee = try EthereumAddress(parsing: "0x3535353535353535353535353535353535353535")

func payment(nonce: Int) throws -> EthereumTransaction {
    try EthereumTransaction(
        chainID: 1, nonce: UInt64(nonce), to: payee, value: .wei(1), gas: 21_000,
        kind: .dynamicFee(maxFee: .gwei(30), maxTip: .gwei(1)))
}

/// Runs `work` once to warm up, and then `count` times.
func report(count: Int, _ work: (Int) throws -> [UInt8]) throws {
    var last = try work(0)
    let time = try ContinuousClock().measure { for index in 0..<count { last = try work(index) } }
    let result: JSON = ["microseconds": .number(String(time / .microseconds(count))), "last": .string(last.hex)]
    print(result)
}

switch arguments[4] {
case "session":
    // All that a session does up to the commit. No signature can be read without one, so the last is made again.
    let count = Int(arguments[5]) ?? 1
    let last = try wallet.sign(payment(nonce: count - 1), with: .key(key)).bytes
    try report(count: count) { nonce in
        try wallet.engine.withSession(for: key, as: .operator) { key, context in
            _ = try SigningRun(EthereumRequest(payment(nonce: nonce), with: .key(key.name)), in: context).verified()
        }
        return last
    }
case "durable":
    try report(count: Int(arguments[5]) ?? 1) { nonce in
        try wallet.withSigningSession(for: key) { try $0.sign(payment(nonce: nonce)) }.bytes
    }
case "clients":
    try wallet.vault.records.editManifest { manifest in
        manifest.clients += try (0..<(Int(arguments[5]) ?? 0)).map {
            Client(
                name: "client-\($0)", certificate: nil, tokenHash: try randomBytes(32), issued: WallClock.milliseconds)
        }
        manifest.clients.sort { $0.name < $1.name }
    }
    try report(count: 1) { _ in [] }
case "deleted":
    var history = KeyHistory()
    history.deleted = [1]
    try wallet.vault.records.editManifest { manifest in
        for number in 0..<(Int(arguments[5]) ?? 0) { manifest.histories["deleted-\(number)"] = history }
    }
    try report(count: 1) { _ in [] }
default:
    let bytes = try File(path: arguments[5]).readAll(limit: .psbt)
    try report(count: 1) { _ in try wallet.sign(PSBT(bytes: bytes), with: key).psbt.bytes }
}
