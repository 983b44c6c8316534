import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// What can be learnt of this build, this machine and a wallet without a passphrase. Only `runTrial` touches
/// anything.
package struct Diagnostics: Sendable {
    package enum Topic: String, Sendable {
        case build, devices, memory, wallet, enclave, trial, keychain, clock, policy
    }

    package private(set) var findings: [(topic: Topic, finding: Finding)] = []
    /// The enclave that was looked at, and the label of this machine's key if it should be there.
    private var subject: (spec: EnclaveSpec, ownLabel: String?)?

    /// No device or server is opened but the wallet's own, or the `enclave` and `keychain` named in their place.
    package init(folder: String, enclave: EnclaveSpec?, keychain: KeychainSpec?, passphraseFile: String?) {
        var machine: Machine?
        add(.build, Self.build)
        add(.devices, EnclaveSpec.findDevices())
        add(.memory, Finding.catching(Self.memory))
        add(
            .wallet,
            Finding.catching {
                do {
                    let found = try WalletDirectory(folder: folder).machine()
                    machine = found
                    return try Self.wallet(found, in: folder)
                } catch let error as CofferError where error.code == .notFound {
                    return [Finding(.fine, error.message, advice: error.advice)]
                }
            })
        if let passphraseFile { add(.wallet, Finding.catching { try Self.passphraseFile(passphraseFile) }) }
        add(.enclave, (enclave ?? machine?.current?.spec)?.diagnose() ?? [])
        subject = enclave.map { ($0, nil) }
        if let slot = machine?.current, enclave ?? slot.spec == slot.spec {
            subject = (slot.spec, slot.label)
            add(.enclave, Self.ownKey(slot))
        }
        let named = keychain.map { spec in Finding.catching { try spec.forNewWallet().diagnose(folder: nil) } }
        add(.keychain, named ?? machine?.keychain.diagnose(folder: folder) ?? [])
        // A keychain that cannot be opened was reported above.
        if let machine, keychain == nil, problems.isEmpty {
            add(
                .clock,
                Finding.catching {
                    try JournalClock.diagnose(
                        WalletDirectory(folder: folder).storage(for: machine).journal, folder: folder)
                })
            add(.policy, Self.policyFindings(in: folder, of: machine))
        }
    }

    /// Makes, uses and destroys throwaway keys in the enclave. Throws if there is none, or it rejects the PIN.
    package mutating func runTrial(pin: Passphrase) throws {
        guard let (spec, ownLabel) = subject else {
            throw CofferError(.usage, "there is no wallet here whose enclave could be tried", hint: "name an enclave")
        }
        do {
            let (findings, enclave) = try spec.trial(pin: pin)
            add(.trial, findings)
            guard spec.kind == .pkcs11, let ownLabel else { return }
            self.findings.removeAll { $0.finding == Self.hiddenKey }
            add(
                .trial, Finding.catching { [try enclave.holdsKey(label: ownLabel) ? Self.presentKey : Self.missingKey] }
            )
        } catch let error as CofferError where !error.isWrongPassphrase {
            add(.trial, [Finding(error)])
        }
    }

    package var problems: [Finding] { findings.map(\.finding).filter { $0.level == .problem } }

    package var json: JSON {
        let entries: [JSON] = findings.map { topic, finding in
            .members([
                "topic": .string(topic.rawValue), "level": .string(finding.level.rawValue),
                "message": .string(finding.message), "hint": finding.hint.map(JSON.string),
            ])
        }
        return [
            "healthy": .bool(problems.isEmpty), "enclaves": .strings(EnclaveSpec.Kind.inThisBuild.map(\.rawValue)),
            "keychains": .strings(KeychainSpec.Kind.inThisBuild.map(\.rawValue)), "findings": .array(entries),
        ]
    }

    /// Puts the remedies of every finding in the words of `wording`.
    package mutating func reword(_ wording: Phrase.Wording) {
        findings = findings.map { ($0.topic, $0.finding.worded(wording)) }
    }

    private mutating func add(_ topic: Topic, _ new: [Finding]) {
        findings += new.map { (topic, $0) }
    }

    /// A back end that was left out is a problem only for a wallet that uses it, and is reported there.
    private static var build: [Finding] {
        let (enclaves, keychains) = (EnclaveSpec.Kind.inThisBuild, KeychainSpec.Kind.inThisBuild)
        let absences =
            EnclaveSpec.Kind.allCases.filter { !enclaves.contains($0) && $0 != .apple }.map(\.leftOut)
            + KeychainSpec.Kind.allCases.filter { !keychains.contains($0) && $0 != .apple }.map(\.leftOut)
        return [
            Finding(.fine, "enclaves: \(enclaves.map(\.rawValue).listed())"),
            Finding(.fine, "keychains: \(keychains.map(\.rawValue).listed())"),
        ] + absences.map { Finding(.fine, $0.message, hint: $0.hint) }
    }

    /// The manifest cannot be checked without the passphrase, which does no harm to advice. `verify` reports a broken one.
    private static func policyFindings(in folder: String, of machine: Machine) -> [Finding] {
        let manifest = try? Manifest.unverified(
            WalletDirectory(folder: folder).storage(for: machine).keychain.manifestData())
        let policy = manifest?.policy.policy ?? .empty
        var findings = policy.rules.filter { !$0.openFields.isEmpty }.map { rule in
            Finding(
                .warning, "the rule \"\(rule.name)\" leaves \(rule.openFields.map { "\"\($0)\"" }.listed()) open",
                hint: "where you can, say what it allows in place of \"any\" or \"none\"")
        }
        // A policy of an earlier release may hold a rule that is never reached, and whose limit therefore binds nothing.
        do {
            try policy.check()
        } catch {
            let fault = CofferError(error)
            findings.append(Finding(.warning, "the policy could not be set today: \(fault.message)", hint: fault.hint))
        }
        return findings
    }

    private static func memory() throws -> [Finding] {
        let protection = try SecretMemory.protection()
        var findings = [
            protection.isHidden
                ? Finding(.fine, "secrets lie in pages that are locked, and hidden from the kernel's own map")
                : Finding(
                    .warning, "secrets lie in locked pages, which root can read",
                    hint: "on Linux 5.14 or later, boot with secretmem.enable=1, and let a sandbox allow memfd_secret")
        ]
        if !protection.wipesOpenSSLHeap {
            findings.append(
                Finding(
                    .warning, "OpenSSL was in use before Coffer was loaded, and so does not wipe what it frees",
                    hint: "link Coffer into the program, and preload no library that starts OpenSSL"))
        }
        if protection.lockableBytes < 4 << 20 {
            findings.append(
                Finding(
                    .warning,
                    "only \(protection.lockableBytes >> 10) KiB may be locked, which a large key file could use up",
                    hint: "raise the limit to 8 MiB (ulimit -l, or LimitMEMLOCK in systemd)"))
        }
        return findings
    }

    private static func wallet(_ machine: Machine, in folder: String) throws -> [Finding] {
        var findings = [Finding(.fine, "the wallet \(machine.walletID) is in \(Path.quoted(folder))")]
        let names = try Path.names(in: folder)
        // The keychain looks at its own files.
        let paths = [folder] + names.filter { !$0.contains(".sqlite") }.map { Path.join(folder, $0) }
        let exposed = try paths.compactMap(exposure)
        findings += exposed.isEmpty ? [Finding(.fine, "its folder is its owner's alone")] : exposed
        findings += RecoveryFile.candidates(in: folder).map {
            Finding(
                .warning,
                "\(Path.quoted($0.path)) in the wallet's folder may be a recovery file, which needs no enclave",
                advice:
                    "if it is one, move it offline: \(.serviceAndRotation) refuse to run beside it")
        }
        let states: [(Bool, Phrase, Phrase)] = [
            (machine.cost == .low, "it was made with \(.lowCost)", "use it only for tests"),
            (machine.stage == .joining, "this machine has asked to join it", "\(.approveIt) on another"),
            (
                machine.pending != nil || machine.previous != nil, "a rotation is under way, or was stopped",
                "if it was stopped, \(.rotateAgain)"
            ),
        ]
        findings += machine.undestroyed.map { key in
            let retry: Phrase = "connect it and \(.rotate), or \(key.spec.stepsToDestroyKey(label: key.label))"
            let isOwn = (try? WalletDirectory(folder: folder).isFolder(key.folder)) == true
            return Finding(.warning, key.warning, advice: isOwn ? retry : "\(key.adviceElsewhere)")
        }
        return findings + states.filter(\.0).map { Finding(.warning, cause: $0.1, advice: $0.2) }
    }

    /// A device that does not answer is reported with the device.
    private static func ownKey(_ slot: EnclaveSlot) -> [Finding] {
        Finding.catching {
            _ = try slot.handle()
            guard slot.spec.keepsKeys,
                case .success(let isShown) = Result(catching: { try slot.spec.showsKey(label: slot.label) })
            else { return [] }
            return [isShown.map { $0 ? presentKey : missingKey } ?? hiddenKey]
        }
    }

    private static let presentKey: Finding = Finding(.fine, "it has this machine's enclave key")
    private static let missingKey: Finding = Finding(
        .problem, "it does not show this machine's enclave key: it was cleared or wiped, or is another one",
        advice: "if the wallet does not open, use the device that has the key, or \(.recover)")
    private static let hiddenKey: Finding = Finding(
        .warning, "it shows no keys before a login, so it is not known to have this machine's enclave key",
        advice: "\(.tryDevice), which logs in and looks for it")

    /// The file is not read, and one that is missing is not named: the name might be the passphrase itself.
    private static func passphraseFile(_ path: String) throws -> [Finding] {
        guard (try? Path.status(of: path)) != nil else {
            return [Finding(.warning, "the passphrase file is missing or out of reach", hint: "check its path")]
        }
        return try exposure(of: path).map { [$0] } ?? []
    }

    private static func exposure(of path: String) throws -> Finding? {
        guard let status = try Path.status(of: path), status.permissions & 0o077 != 0 else { return nil }
        return Finding(
            .warning, "\(Path.quoted(path)) is open to other users",
            hint: "run chmod \(status.isFolder ? 700 : 600) on it")
    }
}
