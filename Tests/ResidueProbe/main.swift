// A program that uses the library one step at a time, and after each waits for the residue test to search its memory.
// It takes a wallet's folder and passphrase file, reads a step a line, and answers each with one line of JSON.

import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

let wallet = try Wallet.open(folder: CommandLine.arguments[1], passphrase: .file(CommandLine.arguments[2]))
var leaked: [UInt8] = []

func transaction(nonce: Int = 0) throws -> EthereumTransaction {
    try EthereumTransaction(
        chainID: 1, nonce: UInt64(nonce), to: nil, data: [0], gas: 90000, kind: .legacy(gasPrice: .gwei(1)))
}

/// The digest, r and s, from which a test that knows the key works out the nonce.
func report(_ signed: EthereumSignedTransaction) -> JSON {
    .string((signed.transaction.digest.bytes + signed.signature.bytes.dropLast()).hex)
}

/// The vault lends no key, so this reads it from a file that the test has left.
func withSecret<Value>(of name: String, _ body: (KeySecret) throws -> Value) throws -> Value {
    try body(ImportedKey(file: .contents(ofFile: name + ".key"), password: nil).secret)
}

@MainActor
func perform(_ step: String, on name: String, _ more: [String]) throws -> JSON {
    switch step {
    case "import":
        let password = try more.dropFirst().first.map(SecretBytes.passphrase(inFile:))
        return try wallet.importKey(named: name, from: .contents(ofFile: more[0]), password: password).json
    case "new":
        return try wallet.makeKey(named: name, kind: more.isEmpty ? .single : .hd).json
    case "session":
        return [report(try wallet.withSigningSession(for: name) { try $0.sign(transaction()) })]
    case "throwing":
        var signatures: [JSON] = []
        _ = try? wallet.withSigningSession(for: name) { session in
            signatures.append(report(try session.sign(transaction())))
            throw CancellationError()
        }
        return .array(signatures)
    case "batch":
        return .array(try wallet.sign((0..<300).map(transaction), with: .key(name)).map(report))
    case "bare":
        // Nothing runs after the signing, so nothing but the wipe can have cleaned the stack.
        let digest = SHA256.hash([])
        let schemes: [String: DigestRequest.Scheme] = [
            "recoverable": .recoverableECDSA, "lowR": .lowRECDSA, "schnorr": .schnorr(tweak: nil),
            "tweaked": .schnorr(tweak: DigestRequest.Tweak(digest, of: try wallet.key(name).publicKey)),
        ]
        let signature = try withSecret(of: name) {
            try $0.key.sign(digest, scheme: schemes[more[0]] ?? .recoverableECDSA)
        }
        return [.string((digest.bytes + signature.bytes).hex)]
    case "copy":
        // It answers and waits at once, since almost any code would overwrite the registers that the copy went through.
        let (answer, byte) = (Array("null\n".utf8), UnsafeMutablePointer<UInt8>.allocate(capacity: 1))
        try withSecret(of: name) { secret in
            let copy = try secret.key.scalar.copy(0..<32)
            withExtendedLifetime(copy) { _ = write(1, answer, answer.count) + read(0, byte, 1) }
        }
        return .null
    case "leak":
        leaked = try withSecret(of: name) { $0.key.scalar.withBytes(Array.init) }
        return .null
    case "agree":
        // A test cannot compute a device's ECDH secret, so it asks a process other than the one that it searches.
        let current = try JSON(parsing: File(path: CommandLine.arguments[1] + "/machine.json").readAll(limit: .json))
        let slot = try JSONField(current["current"] ?? .null).object()
        let handle = EnclaveKeyHandle(
            label: try slot.required("label").string(), purpose: .agreement,
            publicKey: try NISTPublicKey(x963: slot.required("publicKey").hex()),
            blob: try slot.required("blob").base64())
        let enclave = try EnclaveSpec(parsing: slot.required("enclave").string()).open(
            passphrase: .file(CommandLine.arguments[2]), cost: .low)
        return .string(
            try enclave.openKey(handle).agree(with: NISTPublicKey(x963: Hex.decode(name) ?? [])).withBytes {
                Hex.encode($0)
            })
    case "crash":
        try hardenProcess()
        return try wallet.withSigningSession(for: name) { session in
            .string(more[try session.sign(transaction()).bytes.count])
        }
    default:
        return .null
    }
}

while let words = readLine()?.split(separator: " ").map(String.init) {
    let answer: JSON
    do {
        answer = try perform(words[0], on: words[1], Array(words[2...]))
    } catch {
        answer = CofferError(error).json
    }
    try File.standardOutput.write(answer.bytes + [0x0A])
}
