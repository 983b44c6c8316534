#if Postgres
    import CofferEncoding

    /// A fixed statement and its parameters. The values are sent separately from the SQL, in PostgreSQL's binary
    /// format.
    struct PostgresQuery {
        struct Value {
            /// The type's number in `pg_type`, which is the same on every server.
            let type: UInt32
            let bytes: [UInt8]

            static func integer(_ number: Int) -> Value { Value(type: 20, bytes: bigEndian(Int64(number))) }
            static func text(_ text: String) -> Value { Value(type: 25, bytes: Array(text.utf8)) }
            static func bytes(_ bytes: [UInt8]) -> Value { Value(type: 17, bytes: bytes) }
            static func wallet(_ id: WalletID) -> Value { Value(type: 2950, bytes: id.bytes) }

            static func integers(_ numbers: [Int]) -> Value { array(1016, of: 20, numbers.map(integer)) }
            static func texts(_ texts: [String]) -> Value { array(1009, of: 25, texts.map(text)) }
            static func byteStrings(_ strings: [[UInt8]]) -> Value { array(1001, of: 17, strings.map(bytes)) }

            private static func array(_ type: UInt32, of elementType: UInt32, _ elements: [Value]) -> Value {
                // The header says: one dimension, no nulls, the elements' type, their count, and the first index.
                var bytes = [1, 0, elementType, UInt32(clamping: elements.count), 1].flatMap(bigEndian)
                bytes.reserveCapacity(elements.reduce(bytes.count) { $0 + 4 + $1.bytes.count })
                for element in elements {
                    bytes += bigEndian(UInt32(clamping: element.bytes.count))
                    bytes += element.bytes
                }
                return Value(type: type, bytes: bytes)
            }

            private static func bigEndian(_ number: some FixedWidthInteger) -> [UInt8] {
                withUnsafeBytes(of: number.bigEndian) { Array($0) }
            }
        }

        /// Only under READ COMMITTED does a statement see what was committed while it waited for the lock.
        static var begin: PostgresQuery { PostgresQuery("BEGIN ISOLATION LEVEL READ COMMITTED") }

        let sql: StaticString
        let values: [Value]

        init(_ sql: StaticString, _ values: Value...) {
            self.sql = sql
            self.values = values
        }

        func starts(with keyword: String) -> Bool { sql.withUTF8Buffer { $0.starts(with: keyword.utf8) } }
    }

    /// One row of a result. The server is not trusted to send the columns that were asked for.
    struct PostgresRow {
        let columns: [[UInt8]?]

        func optionalBytes(_ column: Int) throws -> [UInt8]? {
            guard column < columns.count else { throw Self.unexpected }
            return columns[column]
        }

        func bytes(_ column: Int) throws -> [UInt8] {
            guard let bytes = try optionalBytes(column) else { throw Self.unexpected }
            return bytes
        }

        func text(_ column: Int) throws -> String { String(decoding: try bytes(column), as: UTF8.self) }

        func integer(_ column: Int) throws -> Int {
            let bytes = try bytes(column)
            guard bytes.count == 8 else { throw Self.unexpected }
            return bytes.reduce(0) { $0 << 8 | Int($1) }
        }

        static var unexpected: CofferError { .damagedStore("PostgreSQL sent rows that do not fit Coffer's tables") }
    }

    extension [PostgresRow] {
        func exactly(_ expected: Int) throws -> [PostgresRow] {
            guard count == expected else { throw PostgresRow.unexpected }
            return self
        }

        func single() throws -> PostgresRow { try exactly(1)[0] }
    }
#endif
