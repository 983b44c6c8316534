import CofferEncoding

/// Everything that is known of a request before its body is read.
package struct RequestHead: Sendable {
    package let method: String
    /// The path with its percent escapes decoded, and without the query.
    package let path: String
    /// The query's parameters, decoded. A parameter without `=` has an empty value.
    package let query: RequestFields
    package let headers: RequestFields
    /// The IP address of the other end of the connection.
    package let peer: String
    /// The client's verified certificate in DER, or nil if the server asks for none.
    package let certificate: [UInt8]?

    /// The `Authorization` header. The server refuses a request with two before any handler sees it.
    package var authorization: String? { headers["authorization"].first }

    /// The announced length of the body, or nil if the body is chunked.
    ///
    /// A proxy in front must see the same request as this server does. So this throws if the headers could be read in
    /// more than one way, as to where the request ends or who sent it.
    func checkedBodyLength() throws -> Int? {
        guard headers["authorization"].count <= 1 else {
            throw CofferError(.badInput, "the request has two Authorization headers", hint: "send one")
        }
        let (lengths, encodings) = (headers["content-length"].map(\.trimmed), headers["transfer-encoding"])
        guard lengths.count + encodings.count <= 1, encodings.allSatisfy({ $0.lowercased() == "chunked" }),
            lengths.allSatisfy({ !$0.isEmpty && $0.utf8.allSatisfy(\.isASCIIDigit) })
        else {
            throw CofferError(
                .badInput, "the length of the request's body is in doubt",
                hint: "send one Content-Length, or else one Transfer-Encoding: chunked")
        }
        return encodings.isEmpty ? Int(lengths.first ?? "0") ?? .max : nil
    }
}

/// A request's headers or query parameters. Names match in any letter case.
package struct RequestFields: Sendable {
    private var fields: [(name: String, value: String)] = []

    /// Every name that was sent, in lower case, so that a route can refuse those it does not know.
    package var names: [String] { fields.map(\.name) }

    /// Every value that was sent under this name, in order.
    package subscript(name: String) -> [String] {
        let name = name.lowercased()
        return fields.compactMap { $0.name == name ? $0.value : nil }
    }

    /// The value of a field that may be sent only once, or nil if it is absent. A repeated one is `badInput`.
    package func single(_ name: String) throws -> String? {
        let values = self[name]
        guard values.count <= 1 else {
            throw CofferError(.badInput, "the request gives \(name) more than once", hint: "send it once")
        }
        return values.first
    }

    mutating func append(_ name: String, _ value: String) {
        fields.append((name.lowercased(), value))
    }
}
