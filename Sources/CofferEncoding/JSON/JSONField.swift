/// A JSON value with its place in the document, so that whatever is wrong with it is reported by name.
package struct JSONField: Sendable {
    package let value: JSON
    /// The path to the value, such as `accessList[0].address`. It is empty for the document itself.
    package let path: String

    package init(_ value: JSON, path: String = "") {
        self.value = value
        self.path = path
    }

    /// A `badInput` error that reads "the field … `problem`".
    package func reject(_ problem: String, hint: String) -> CofferError { reject(problem, advice: "\(hint)") }

    package func reject(_ problem: String, advice: Phrase) -> CofferError {
        CofferError(.badInput, "\(path.isEmpty ? "the input" : "the field \(path.quoted)") \(problem)", advice: advice)
    }

    package func string() throws -> String {
        guard case .string(let text) = value else { throw reject("is not a string", hint: "put it in double quotes") }
        return text
    }

    package func bool() throws -> Bool {
        guard case .bool(let flag) = value else {
            throw reject("is not true or false", hint: "write it without quotes")
        }
        return flag
    }

    /// A JSON number that is whole and fits in `Value`.
    package func integer<Value: FixedWidthInteger>(_: Value.Type = Value.self) throws -> Value {
        guard case .number(let digits) = value, let number = Value(digits) else {
            throw reject("is not a whole number in range", hint: "give one from \(Value.min) to \(Value.max)")
        }
        return number
    }

    /// A whole JSON number, a decimal or `0x` string, or a `BigNumber` of ethers 5, of up to 256 bits.
    package func quantity() throws -> UInt256 {
        switch value.bigNumberHex.map(JSON.string) ?? value {
        case .number(let text), .string(let text):
            if let number = UInt256(text) { return number }
            if text.hasPrefix("-") { throw reject("is negative", hint: "give a whole number from zero up") }
        default: break
        }
        throw reject(
            "is not a whole number of at most 256 bits",
            hint: "write digits, or a hex string like \"0x5208\", with no fraction, exponent or unit")
    }

    /// Bytes in hex, with or without `0x`.
    package func hex(count: Int? = nil) throws -> [UInt8] {
        guard let bytes = Hex.decode(try string()) else {
            throw reject("is not hex", hint: "write two hex digits for each byte")
        }
        if let count, bytes.count != count {
            throw reject("holds \(bytes.count.counted("byte")), not \(count)", hint: "write \(2 * count) hex digits")
        }
        return bytes
    }

    package func base64() throws -> [UInt8] {
        guard let bytes = Base64.decode(try string()) else {
            throw reject("is not Base64", hint: "check that the whole text was copied")
        }
        return bytes
    }

    /// One of the cases of a string enumeration.
    package func choice<Choice: RawRepresentable<String> & CaseIterable>(_: Choice.Type = Choice.self) throws -> Choice
    {
        let text = try string()
        guard let choice = Choice(rawValue: text) else {
            throw reject("cannot be \(text.quoted)", hint: "use \(Choice.allCases.map(\.rawValue).listed(with: "or"))")
        }
        return choice
    }

    /// A string read by `parse`, whose error is given this field's name.
    package func parsed<Value>(by parse: (String) throws -> Value) throws -> Value {
        let text = try string()
        return try locating("the field \(path.quoted)") { try parse(text) }
    }

    /// Reads each element of an array.
    package func map<Element>(_ read: (JSONField) throws -> Element) throws -> [Element] {
        guard case .array(let elements) = value else { throw reject("is not an array", hint: "put it in [ and ]") }
        return try elements.enumerated().map { try read(JSONField($1, path: "\(path)[\($0)]")) }
    }

    /// The members of an object, whatever their names.
    package func object() throws -> JSONFields {
        guard case .object(let members) = value else { throw reject("is not an object", hint: "put it in { and }") }
        return JSONFields(members: members, path: path)
    }

    /// The members of an object. A name that is not in `names` is an error, so that a misspelt field is never ignored.
    package func object(allowing names: [String]) throws -> JSONFields {
        let fields = try object()
        guard let stray = fields.members.first(where: { !names.contains(where: $0.isNamed) }) else { return fields }
        let hint = stray.name.nearest(in: names).map { "did you mean \"\($0)\"?" } ?? "the fields are \(names.listed())"
        throw fields.field(stray).reject("is unknown", hint: hint)
    }
}

/// The members of a JSON object. One that is null counts as absent.
package struct JSONFields: Sendable {
    package let members: [JSON.Member]
    package let path: String

    package subscript(name: String) -> JSONField? {
        guard let index = members.index(named: name) else { return nil }
        if case .null = members[index].value { return nil }
        return field(members[index])
    }

    package func required(_ name: String) throws -> JSONField {
        guard let field = self[name] else {
            throw field(JSON.Member(name, .null)).reject("is missing", hint: "add it: Coffer guesses no value")
        }
        return field
    }

    package func field(_ member: JSON.Member) -> JSONField {
        JSONField(member.value, path: path.isEmpty ? member.name : "\(path).\(member.name)")
    }
}
