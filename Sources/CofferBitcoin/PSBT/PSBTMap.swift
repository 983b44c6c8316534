import CofferCrypto
import CofferEncoding

/// One key and value of a PSBT. Both are views of the bytes that were read, so nothing is copied or lost.
struct PSBTField: Sendable {
    let type: UInt64
    /// The whole key, with the type at its start.
    let key: ArraySlice<UInt8>
    let value: ArraySlice<UInt8>

    init(key: ArraySlice<UInt8>, value: ArraySlice<UInt8>) throws {
        var reader = ByteReader(key)
        type = try reader.compactSize()
        self.key = key
        self.value = value
    }

    init(_ type: some RawRepresentable<UInt8>, keyData: [UInt8] = [], value: [UInt8]) {
        self.type = UInt64(type.rawValue)
        key = ([type.rawValue] + keyData)[...]
        self.value = value[...]
    }

    /// The key without its type. Use it only for a known type, all of which take one byte.
    var keyData: ArraySlice<UInt8> { key.dropFirst() }

    func kind<Kind: RawRepresentable<UInt8>>(_: Kind.Type) -> Kind? { UInt8(exactly: type).flatMap(Kind.init) }

    /// Reads the value of a field whose key is its type alone.
    func read<Value>(_ body: (inout ByteReader) throws -> Value) throws -> Value {
        try checkKeyData(count: 0)
        return try ByteReader.whole(value, body)
    }

    func integer<Value: FixedWidthInteger & UnsignedInteger>() throws -> Value { try read { try $0.integer() } }
    func bytes(count: Int? = nil) throws -> [UInt8] { try read { Array(try $0.take(count ?? value.count)) } }

    func checkKeyData(count allowed: Int...) throws {
        guard allowed.contains(keyData.count) else { throw CofferError.malformed("its key has the wrong length") }
    }

    func checkValue(count allowed: Int...) throws {
        guard allowed.contains(value.count) else { throw CofferError.malformed("its value has the wrong length") }
    }

    /// The key data, which must be a public key.
    func publicKey() throws -> [UInt8] {
        _ = try PublicKey(bytes: Array(keyData))
        return Array(keyData)
    }
}

/// The fields of a PSBT's header, or of one input or output, in the order in which they came.
struct PSBTMap: Sendable {
    private(set) var fields: [PSBTField] = []

    /// Calls `body` with each field of a known kind, and names that field in any error. Repeated keys are refused.
    func forEach<Kind: RawRepresentable<UInt8>>(_: Kind.Type, _ body: (Kind, PSBTField) throws -> Void) throws {
        let keys = fields.map(\.key).sorted { $0.lexicographicallyPrecedes($1) }
        if let (repeated, _) = zip(keys, keys.dropFirst()).first(where: ==) {
            throw CofferError.malformed("a field of type 0x\(Array(repeated.prefix(1)).hex) is repeated")
        }
        for field in fields {
            if field.type == Self.proprietary {
                try locating("a proprietary field") {
                    var reader = ByteReader(field.keyData)
                    _ = (try reader.sized(), try reader.compactSize())
                }
            }
            guard let kind = field.kind(Kind.self) else { continue }
            try locating("the field \(kind) (0x\([kind.rawValue].hex))") { try body(kind, field) }
        }
    }

    /// Adds fields in place of any with their keys. The map is then in the order of its types, as Bitcoin Core writes.
    mutating func set(_ new: [PSBTField]) {
        let keys = Set(new.map(\.key))
        let types = Set(new.map(\.type))
        fields.removeAll { types.contains($0.type) && keys.contains($0.key) }
        fields += new
        fields.sort { $0.type < $1.type }
    }

    mutating func removeAll(where shouldRemove: (PSBTField) -> Bool) { fields.removeAll(where: shouldRemove) }

    /// An upper bound on the size of the serialized map.
    var sizeBound: Int { fields.reduce(1) { $0 + $1.key.count + $1.value.count + 10 } }

    func write(to bytes: inout [UInt8]) {
        for field in fields {
            bytes.append(sized: field.key)
            bytes.append(sized: field.value)
        }
        bytes.append(0)
    }

    private static let proprietary: UInt64 = 0xFC
}

extension PSBTMap {
    /// Reads fields up to the separator. Each field uses up one of `allowance`, which bounds the fields of the whole
    /// PSBT.
    init(from reader: inout ByteReader, allowance: inout Int) throws {
        self.init()
        while case let key = try reader.sized(), !key.isEmpty {
            try PSBTLimits.require(allowance > 0, "there are more than \(PSBTLimits.fields) fields")
            allowance -= 1
            fields.append(try PSBTField(key: key, value: try reader.sized()))
        }
    }
}

/// A PSBT's unverified claim that a key of an input or output is derived from some root.
struct Derivation: Sendable {
    /// 33 or 65 bytes, or Taproot's 32.
    let key: [UInt8]
    var origin: KeyOrigin
    /// The Taproot leaves in which the key is to sign.
    let leafHashes: Set<Digest32>

    init(_ field: PSBTField, isTaproot: Bool) throws {
        if isTaproot { try field.checkKeyData(count: 32) }
        key = isTaproot ? Array(field.keyData) : try field.publicKey()
        (leafHashes, origin) = try ByteReader.whole(field.value) { reader in
            let hashes = isTaproot ? try reader.list { try Digest32(bytes: Array($0.take(32))) } : []
            return (Set(hashes), try reader.origin())
        }
    }

    func names(_ publicKey: PublicKey) -> Bool { key == publicKey.encoded(count: key.count) }
}

extension PublicKey {
    /// The key's encoding of `count` bytes: x-only (32), compressed (33) or uncompressed (65).
    func encoded(count: Int) -> [UInt8] { count == 32 ? xOnly : count == 65 ? uncompressed : compressed }
}

extension ByteReader {
    mutating func origin() throws -> KeyOrigin {
        let fingerprint = Fingerprint(bytes: try take(4))
        return KeyOrigin(fingerprint: fingerprint, path: DerivationPath(steps: try remaining { try $0.integer() }))
    }
}

extension PSBTField {
    // Coffer takes no part in MuSig2 (BIP-373), but passes on only fields that are well formed.

    func checkMuSigParticipants() throws {
        try checkKeyData(count: 33)
        _ = try publicKey()
        _ = try ByteReader.whole(value) { try $0.remaining { try PublicKey(bytes: Array($0.take(33))) } }
    }

    func checkMuSigContribution(count: Int) throws {
        try checkKeyData(count: 66, 98)
        try checkValue(count: count)
        for start in [0, 33] { _ = try PublicKey(bytes: Array(keyData.dropFirst(start).prefix(33))) }
    }

    /// Refuses a field that belongs to the other version of the format.
    func require(version wanted: UInt32, in version: UInt32) throws {
        guard version == wanted else { throw CofferError.malformed("it is not allowed in version \(version)") }
    }
}
