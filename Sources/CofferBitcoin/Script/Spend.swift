import CofferCrypto
import CofferEncoding

/// The place of one signature in an input.
enum SignatureSlot: Hashable, Sendable {
    case ecdsa(key: [UInt8])
    case keyPath
    case leaf(Digest32, key: [UInt8])
}

/// The scripts that a PSBT or a final input claims are behind an output's script. Each must be checked against the
/// output's hash before it is used.
struct ScriptClaims: Sendable {
    var redeemScript: Script?
    var witnessScript: Script?
    var paths: [ScriptPath] = []
}

/// How a coin is spent. Only the coin's own script decides this, so that a host cannot change it by adding or omitting
/// PSBT fields.
struct Spend: Sendable {
    enum Form: Sendable {
        /// `code` is the script that is run and that signatures cover.
        case legacy(code: Script)
        case version0(code: Script)
        case taproot(outputKey: [UInt8])
        /// The coin is locked to the hash of a script that the PSBT does not give.
        case hidden
        /// A kind of segwit that has no rules yet.
        case undefined
    }

    let script: Script
    let form: Form
    let redeemScript: Script?
    let witnessScript: Script?
    /// The Taproot leaves of a known version. They are unverified, so check `isCommitted(in:)` before using one.
    let paths: [ScriptPath]

    init(of script: Script, claims: ScriptClaims) throws {
        func checked(_ claim: Script?, _ name: String, wrapped: (Script) -> Script, in outer: Script) throws -> Script?
        {
            guard let claim, wrapped(claim) != outer else { return claim }
            throw CofferError.malformed("the \(name) does not match the hash that it should have")
        }
        let isWrapped = if case .scriptHash = script.kind { true } else { false }
        self.script = script
        redeemScript = try checked(
            isWrapped ? claims.redeemScript : nil, "redeem script", wrapped: \.inScriptHash, in: script)
        paths = claims.paths.filter { $0.leaf.version == TapLeaf.tapscript }
        let inner = redeemScript ?? script
        var witnessScript: Script?
        switch inner.kind {
        case .scriptHash where redeemScript == nil: form = .hidden
        case .witnessKeyHash(let hash): form = .version0(code: .keyHash(hash))
        case .witnessScriptHash:
            witnessScript = try checked(
                claims.witnessScript, "witness script", wrapped: \.inWitnessScriptHash, in: inner)
            form = witnessScript.map(Form.version0) ?? .hidden
        case .taproot(let key) where !isWrapped: form = .taproot(outputKey: key)
        default: form = inner.witnessProgram == nil ? .legacy(code: inner) : .undefined
        }
        self.witnessScript = witnessScript
    }

    var isLegacy: Bool { if case .legacy = form { true } else { false } }
    var isTaproot: Bool { if case .taproot = form { true } else { false } }

    /// The smallest solution that the signatures allow, or nil if they allow none.
    func solution(keyWithHash: ([UInt8]) -> [UInt8]?, signature: (SignatureSlot) -> [UInt8]?) -> Solution? {
        switch form {
        case .legacy(let code), .version0(let code):
            return ScriptTemplate(code, isLeaf: false)?.stack(keyWithHash: keyWithHash) { signature(.ecdsa(key: $0)) }
                .map(solution(with:))
        case .taproot:
            if let signature = signature(.keyPath) { return Solution(witness: [signature]) }
            let solutions = paths.compactMap { path -> Solution? in
                let stack = ScriptTemplate(path.leaf.script, isLeaf: true)?.stack(keyWithHash: keyWithHash) {
                    signature(.leaf(path.leafHash, key: $0))
                }
                guard let stack, path.isCommitted(in: script) else { return nil }
                return Solution(witness: stack + [path.leaf.script.bytes, path.controlBlock])
            }
            return solutions.map { ($0, $0.weight) }.min { $0.1 < $1.1 }?.0
        case .undefined where script == Self.anchor: return Solution()
        case .hidden, .undefined: return nil
        }
    }

    /// Pay-to-anchor (BIP-433), which anyone may spend with an empty witness in order to raise its parent's fee.
    private static let anchor: Script = Script([0x51, 0x02, 0x4E, 0x73])

    /// Builds the solution for `stack`, adding any redeem script and witness script. It must not be used for Taproot.
    func solution(with stack: [[UInt8]]) -> Solution {
        let pushes = (isLegacy ? stack : []) + (redeemScript.map { [$0.bytes] } ?? [])
        let scriptSig = pushes.reduce(Script([])) { $0.pushing($1) }
        return Solution(scriptSig: scriptSig, witness: isLegacy ? [] : stack + (witnessScript.map { [$0.bytes] } ?? []))
    }
}

extension Spend {
    /// The spend that a finished input reveals; nil if its scripts are not those of the coin.
    init?(of script: Script, revealedBy solution: Solution) {
        var claims = ScriptClaims()
        claims.redeemScript = solution.scriptSig.pushes.reduce(nil) { Script($1) }
        claims.witnessScript = solution.witness.last.map(Script.init)
        if solution.witness.count >= 2, let controlBlock = solution.witness.last, let first = controlBlock.first {
            let leaf = TapLeaf(script: Script(solution.witness[solution.witness.count - 2]), version: first & 0xFE)
            claims.paths = ScriptPath(leaf: leaf, controlBlock: controlBlock).map { [$0] } ?? []
        }
        try? self.init(of: script, claims: claims)
    }

    /// Whether `solution`, which revealed this spend, unlocks the coin; nil if its script is not a `ScriptTemplate`.
    ///
    /// Coffer runs no scripts. It rebuilds the solution from the signatures that are valid, and requires the same
    /// result.
    func accepts(_ solution: Solution, isValid: (_ signature: [UInt8], SignatureSlot) -> Bool) -> Bool? {
        var stack = isLegacy ? Array(solution.scriptSig.pushes) : solution.witness
        let isScriptPath = isTaproot && stack.count >= 2
        switch form {
        case .legacy(let code), .version0(let code):
            guard ScriptTemplate(code, isLeaf: false) != nil else { return nil }
        case .taproot where isScriptPath:
            guard let path = paths.first else { return nil }
            guard path.isCommitted(in: script) else { return false }
            guard let template = ScriptTemplate(path.leaf.script, isLeaf: true) else { return nil }
            stack.removeLast(2)
            if case .tapMultisig = template { stack.reverse() }
        case .taproot: break
        case .hidden: return false
        case .undefined: return nil
        }
        var unused = stack.filter { !$0.isEmpty }[...]
        let rebuilt = self.solution { hash in
            stack.first { hash160($0) == hash }
        } signature: { slot in
            guard isScriptPath != (slot == .keyPath) || !isTaproot, let next = unused.first, isValid(next, slot) else {
                return nil
            }
            return unused.popFirst()
        }
        return rebuilt == solution
    }
}
