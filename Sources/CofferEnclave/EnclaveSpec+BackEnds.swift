import CofferCrypto
import CofferEncoding
import CofferSystem

extension EnclaveSpec {
    /// Opens the enclave. `cost` applies only to new keys of the software enclave.
    package func open(passphrase: Passphrase, cost: KDFCost) throws -> any Enclave {
        switch backEnd {
        case .software: return SoftwareEnclave(passphrase: try passphrase.read(), cost: cost)
        #if TPM
            case .tpm(let address): return TPMEnclave(device: .at(address), passphrase: passphrase.remembered())
        #endif
        #if PKCS11
            case .pkcs11(let uri): return PKCS11Enclave(token: try .open(uri, pin: passphrase))
        #endif
        #if canImport(CryptoKit)
            case .apple(let access): return try AppleEnclave(access: access, prompt: passphrase.applePrompt)
        #endif
        #if !(TPM && PKCS11 && canImport(CryptoKit))
            default: throw kind.leftOut
        #endif
        }
    }

    /// Checks the enclave's health. This needs no passphrase and changes nothing.
    package func diagnose() -> [Finding] {
        Finding.catching {
            switch backEnd {
            case .software: return [Finding(.fine, "the software enclave needs no device")]
            #if TPM
                case .tpm(let address): return try TPMDevice.at(address).findings()
            #endif
            #if PKCS11
                case .pkcs11(let uri): return try PKCS11Module.at(uri.modulePath).findings(for: uri)
            #endif
            #if canImport(CryptoKit)
                case .apple(let access):
                    _ = try AppleEnclave(access: access, prompt: ApplePrompt())
                    return [Finding(.fine, "this Mac has a Secure Enclave")]
            #endif
            #if !(TPM && PKCS11 && canImport(CryptoKit))
                default: throw kind.leftOut
            #endif
            }
        }
    }

    /// Like `Enclave.holdsKey`, but needs no passphrase. It is nil for a token that may hide its keys until a login.
    package func showsKey(label: String) throws -> Bool? {
        #if PKCS11
            if case .pkcs11(let uri) = backEnd {
                return try PKCS11Module.at(uri.modulePath).showsKey(label: label, on: uri)
            }
        #endif
        return try !keepsKeys || open(passphrase: .absent, cost: .low).holdsKey(label: label)
    }

    /// Instructions for destroying a key by hand, with the device's own tools.
    package func stepsToDestroyKey(label: String) -> String {
        switch backEnd {
        case .tpm:
            let name = Array(SHA256.hash(Array(label.utf8)).bytes.prefix(16)).hex.uppercased()
            return "give `tpm2_nvundefine` the index that `tpm2_nvreadpublic` shows with a policy ending in \(name)"
        case .pkcs11:
            return "delete the objects labelled coffer-\(label), as with `pkcs11-tool --login --delete-object`"
        case .software, .apple: return "delete every copy of the wallet"
        }
    }

    /// Lists this machine's TPMs and PKCS#11 modules from its device and configuration files, without opening any.
    package static func findDevices(under root: String = "") -> [Finding] {
        TPMAddress.findDevices(under: root) + PKCS11URI.findModules(under: root)
    }
}

extension EnclaveSpec.Kind {
    /// The enclaves that this build has.
    package static var inThisBuild: [Self] {
        var kinds: [Self] = []
        kinds.append(.software)
        #if TPM
            kinds.append(.tpm)
        #endif
        #if PKCS11
            kinds.append(.pkcs11)
        #endif
        #if canImport(CryptoKit)
            kinds.append(.apple)
        #endif
        return kinds
    }

    /// The error to throw when this build does not have the enclave.
    package var leftOut: CofferError {
        let trait = rawValue.uppercased()
        return self == .apple
            ? CofferError(.failed, "the Secure Enclave is only in builds for macOS", hint: "choose another enclave")
            : CofferError(
                .failed, "this build has no \(rawValue) enclave: the package trait \(trait) was left out",
                hint: "build with `make`, or with `swift build --traits \(trait)`")
    }
}
