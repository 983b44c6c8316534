import CofferCrypto
import CofferEncoding

/// A multisig as the formats without descriptors give it: a threshold, a script and the cosigners' account keys.
struct MultisigSetup {
    enum Wrapping {
        case p2sh, p2shP2WSH, p2wsh

        init(named name: String) throws {
            switch name.uppercased().filter({ $0.isLetter || $0.isNumber }) {
            case "P2SH": self = .p2sh
            case "P2SHP2WSH", "P2WSHP2SH": self = .p2shP2WSH
            case "P2WSH": self = .p2wsh
            default:
                throw CofferError(
                    .badInput, "the script \(name.quoted) is not P2WSH, P2SH-P2WSH or P2SH",
                    hint: "export the wallet's descriptor in its place")
            }
        }

        /// The script that a key's version names. Nil if it names none for a multisig.
        init?(_ version: SLIP132) {
            switch version {
            case .p2shP2WSH: self = .p2shP2WSH
            case .p2wsh: self = .p2wsh
            case .plain, .p2shP2WPKH, .p2wpkh: return nil
            }
        }
    }

    struct Cosigner {
        let key: ExtendedPublicKey
        let version: SLIP132
        let isTest: Bool
        let origin: KeyOrigin?

        /// The origin is left out unless both of its parts are known. It decides no address.
        init(xpub: String, fingerprint: String?, path: String?) throws {
            (key, version, isTest) = try SLIP132.decode(xpub)
            let bytes = fingerprint.flatMap { Hex.decode($0) }.flatMap { $0.count == 4 ? $0 : nil }
            let steps = path.flatMap { try? DerivationPath(parsing: $0) }
            origin = bytes.flatMap { bytes in
                steps.map { KeyOrigin(fingerprint: Fingerprint(bytes: bytes[...]), path: $0) }
            }
        }

        var expression: String {
            (origin?.description ?? "") + key.encoded(forTestNetwork: isTest) + DescriptorText.WrittenXpub.bothBranches
        }
    }

    var threshold: Int
    /// How many cosigners the file says that there are.
    var total: Int
    var wrapping: Wrapping
    var cosigners: [Cosigner]
    var isSorted: Bool = true

    func body() throws -> String {
        func reject(_ problem: String) -> CofferError {
            CofferError(.badInput, "the multisig \(problem)", hint: "export the whole file again from its wallet")
        }
        guard cosigners.count == total else { throw reject("should have \(total) keys, and has \(cosigners.count)") }
        guard Set(cosigners.map(\.key.publicKey)).count == total else { throw reject("has the same key twice") }
        guard cosigners.allSatisfy({ Wrapping($0.version) ?? wrapping == wrapping }) else {
            throw reject("names one script, and the first letters of its keys (SLIP-132) name another")
        }
        let keys = cosigners.map(\.expression).joined(separator: ",")
        let script = "\(isSorted ? "sortedmulti" : "multi")(\(threshold),\(keys))"
        switch wrapping {
        case .p2sh: return "sh(\(script))"
        case .p2shP2WSH: return "sh(wsh(\(script)))"
        case .p2wsh: return "wsh(\(script))"
        }
    }
}

extension MultisigSetup {
    /// Reads Coldcard's text, which Sparrow, BlueWallet, Passport, Keystone and Jade write too. Nil if it has no policy.
    init?(coldcardLines lines: [String]) throws {
        var settings: [String: String] = [:]
        var path: String?
        var cosigners: [Cosigner] = []
        for (number, line) in zip(1..., lines) {
            guard let (label, value) = Self.setting(on: line) else { continue }
            try locating("line \(number)") {
                switch label {
                case "derivation": path = value
                case "name": break
                case "seed": throw CofferError.privateDescriptor
                case "policy", "format", "sorted":
                    let earlier = settings.updateValue(value.lowercased(), forKey: label)
                    guard earlier ?? value.lowercased() != value.lowercased() else { break }
                    throw CofferError(.badInput, "the \(label) is given twice", hint: "give one wallet in a file")
                case _ where value.dropFirst().hasPrefix("pub") && value.utf8.count > 50:
                    cosigners.append(try Cosigner(xpub: value, fingerprint: label, path: path))
                default: break
                }
            }
        }
        guard let policy = settings["policy"] else { return nil }
        let numbers = policy.split { !$0.isNumber }.map { Int($0) }
        guard numbers.count == 2, let threshold = numbers[0], let total = numbers[1],
            ["true", "false"].contains(settings["sorted"] ?? "true")
        else {
            throw CofferError(
                .badInput, "the line Policy or Sorted cannot be read", hint: "write Policy: 2 of 3, or Sorted: true")
        }
        // Coldcard leaves the format out for P2SH. With keys that were made for segwit, it has more likely been lost.
        let suggestsSegwit = cosigners.contains {
            $0.version != .plain || $0.origin?.path.steps.first == 48 | DerivationPath.hardened
        }
        guard settings["format"] != nil || !suggestsSegwit else {
            throw CofferError(
                .badInput, "the file has no Format line, which means P2SH, but its keys are for segwit",
                hint: "add Format: P2WSH, P2SH-P2WSH or P2SH, as the wallet has it")
        }
        self.init(
            threshold: threshold, total: total, wrapping: try Wrapping(named: settings["format"] ?? "P2SH"),
            cosigners: cosigners, isSorted: settings["sorted"] != "false")
    }

    /// A line's label, in lower case, and its value. Older files give a cosigner's derivation in a comment.
    private static func setting(on line: String) -> (label: String, value: String)? {
        let text = line.drop { $0 == "#" || $0 == " " }.prefix { $0 != "#" }
        let parts = text.split(separator: ":", maxSplits: 1).map { String($0).trimmed }
        guard let value = parts.last else { return nil }
        let label = parts.count == 2 ? parts[0].lowercased() : ""
        return line.first != "#" || label == "derivation" ? (label, value) : nil
    }
}
