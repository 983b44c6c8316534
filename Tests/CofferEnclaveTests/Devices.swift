import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferSystem
import CofferTestSupport
import Testing

@testable import CofferEnclave

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

let usualPassphrase = "correct horse battery staple"

func newLabel() -> String { (0..<16).map { _ in UInt8.random(in: 0...255) }.hex }

/// An enclave that belongs to one test, which may lock it, wipe it or take it away.
protocol Device: Sendable {
    var spec: EnclaveSpec { get }
}

protocol Hardware: Device {
    func leave() throws
    func comeBack() throws
    func wipe() throws
    /// By the device's own tools.
    func keyCount() throws -> Int
}

extension Device {
    func open(_ passphrase: String = usualPassphrase) throws -> any Enclave {
        try spec.open(passphrase: Passphrase(SecretBytes(copying: passphrase.utf8)), cost: .low)
    }

    func newKey(for purpose: EnclaveKeyPurpose = .agreement) throws -> (key: any EnclaveKey, handle: EnclaveKeyHandle) {
        let enclave = try open()
        let handle = try enclave.makeKey(label: newLabel(), for: purpose)
        return (try enclave.openKey(handle), handle)
    }
}

extension EnclaveKey {
    /// Whether its ECDH gives what OpenSSL computes from the other side.
    func agreesWithOpenSSL() throws -> Bool {
        let peer = try NISTPrivateKey(curve: .p256)
        return try agree(with: peer.publicKey).equals(peer.agree(with: publicKey))
    }
}

enum BackEnd: CaseIterable {
    case software, tpm, pkcs11

    static let available = allCases.filter(\.isAvailable)
    static let hardware = available.filter { $0 != .software }

    var isAvailable: Bool {
        switch self {
        case .software: true
        case .tpm: EnclaveSpec.Kind.inThisBuild.contains(.tpm) && environmentValue("COFFER_TEST_TPM") != nil
        case .pkcs11: EnclaveSpec.Kind.inThisBuild.contains(.pkcs11) && environmentValue("COFFER_TEST_PKCS11") != nil
        }
    }

    /// `pin` matters only to a token, which has its passphrase before it has a key.
    func start(pin: String = usualPassphrase) throws -> any Device {
        self == .software ? Software() : try startHardware(pin: pin)
    }

    func startHardware(pin: String = usualPassphrase) throws -> any Hardware {
        self == .tpm ? try EmulatedTPM() : try SoftToken(pin: pin)
    }
}

struct Software: Device {
    let spec = EnclaveSpec.software
}

final class EmulatedTPM: Hardware {
    private let folder: TemporaryFolder
    let tcti: String
    let spec: EnclaveSpec

    init() throws {
        folder = try TemporaryFolder()
        tcti = "swtpm:path=\(folder["socket"])"
        spec = try EnclaveSpec(parsing: "tpm:\(tcti)")
        try comeBack()
    }

    deinit {
        try? leave()
    }

    /// It starts with no TPM2_Startup, as it does for anyone who leaves out swtpm's flag for that.
    func comeBack() throws {
        try run([
            "swtpm", "socket", "--tpm2", "--daemon", "--tpmstate", "dir=\(folder.path)", "--flags", "not-need-init",
            "--pid", "file=\(folder["pid"])", "--server", "type=unixio,path=\(folder["socket"])", "--ctrl",
            "type=unixio,path=\(folder["socket.ctrl"])",
        ])
    }

    func leave() throws {
        let process = try #require(
            Int32(String(decoding: File(path: folder["pid"]).readAll(limit: .json), as: UTF8.self)))
        kill(process, SIGTERM)
        try eventually { try Path.status(of: folder["pid"]) == nil }
    }

    func wipe() throws { try tool("clear") }

    func keyCount() throws -> Int { try handles(["nv-index"]).count }

    /// Runs one of tpm2-tools.
    @discardableResult
    func tool(_ name: String, _ arguments: String...) throws -> String {
        try run(["tpm2_\(name)", "--tcti", tcti] + arguments)
    }

    func handles(_ kinds: [String] = ["transient", "loaded-session", "saved-session"]) throws -> [String] {
        try kinds.flatMap { try tool("getcap", "handles-\($0)").split(separator: "\n").map { String($0.dropFirst(2)) } }
    }

    func failedTries() throws -> Int? {
        try tool("getcap", "properties-variable").split(separator: "\n").first {
            $0.hasPrefix("TPM2_PT_LOCKOUT_COUNTER")
        }
        .flatMap { Int($0.split(separator: "x")[1], radix: 16) }
    }
}

/// SoftHSM reads one folder of tokens for the whole process, so a token is made elsewhere and then moved in.
final class SoftToken: Hardware {
    static let module = environmentValue("COFFER_TEST_PKCS11_MODULE") ?? ""
    private static let shared = Path.folder(of: environmentValue("SOFTHSM2_CONF") ?? "")

    let label: String
    let spec: EnclaveSpec
    private let home = Path.join(SoftToken.shared, newLabel())
    private let name: String

    init(pin: String = usualPassphrase, label: String = newLabel()) throws {
        self.label = label
        spec = try EnclaveSpec(parsing: "pkcs11:token=\(label)?module-path=\(Self.module)")
        try Path.makeFolder(home + "/tokens")
        try AtomicFile.create(home + "/conf") { [home] in
            try $0.write(Array("directories.tokendir = \(home)/tokens\n".utf8))
        }
        try run([
            "env", "SOFTHSM2_CONF=\(home)/conf", "softhsm2-util", "--init-token", "--free", "--label", label,
            "--so-pin",
            "officer", "--pin", pin,
        ])
        name = try Path.names(in: home + "/tokens")[0]
        try comeBack()
    }

    deinit {
        try? leave()
    }

    func comeBack() throws {
        try systemCall("move a token") { rename("\(home)/tokens/\(name)", "\(Self.shared)/tokens/\(name)") }
    }

    func leave() throws {
        try systemCall("move a token") { rename("\(Self.shared)/tokens/\(name)", "\(home)/tokens/\(name)") }
    }

    func wipe() throws {
        try tool("--init-token", "--label", label, "--so-pin", "officer")
        try tool("--init-pin", "--login", "--so-pin", "officer", "--new-pin", usualPassphrase)
    }

    func keyCount() throws -> Int {
        try tool("--list-objects", "--login", "--pin", usualPassphrase).split(separator: "\n")
            .count { $0.hasPrefix("Private Key Object") }
    }

    /// Runs OpenSC's pkcs11-tool, which is shown this token alone.
    @discardableResult
    func tool(_ arguments: String...) throws -> String {
        try leave()
        defer { try? comeBack() }
        return try run(
            [
                "sh", "-c", "\"$@\" 2>&1", "sh", "env", "SOFTHSM2_CONF=\(home)/conf", "pkcs11-tool", "--module",
                Self.module,
            ]
                + ["--token-label", label] + arguments)
    }
}
