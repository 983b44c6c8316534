/// Connections that threads borrow one at a time. They are opened when first needed, and never more than `capacity`.
@usableFromInline
package final class Pool<Connection: AnyObject>: @unchecked Sendable {
    @usableFromInline typealias State = (idle: [Connection], lent: Int)

    @usableFromInline let capacity: Int
    @usableFromInline let connect: @Sendable () throws -> Connection
    @usableFromInline let state: Lock<State>

    package init(capacity: Int, first: Connection? = nil, connect: @escaping @Sendable () throws -> Connection) {
        self.capacity = capacity
        self.connect = connect
        self.state = Lock((idle: first.map { [$0] } ?? [], lent: 0))
    }

    /// Waits for a connection. `body` must not borrow from the same pool.
    @inlinable
    package func withConnection<Value>(_ body: (Connection) throws -> Value) throws -> Value {
        var connection: Connection?
        state.wait { state -> Void? in
            guard state.lent < capacity else { return nil }
            state.lent += 1
            connection = state.idle.popLast()
            return ()
        }
        defer {
            state.withLock { state in
                state.lent -= 1
                if let connection { state.idle.append(connection) }
            }
            state.wakeOne()
        }
        let borrowed = try connection ?? connect()
        connection = borrowed
        return try body(borrowed)
    }
}
