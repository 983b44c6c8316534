#if Service
    internal import CMicroHTTPD

    /// A long body, which libmicrohttpd reads a block at a time so that it is never copied whole.
    private final class BodyReader {
        static let blockSize: Int = 64 << 10

        private var unread: ArraySlice<ArraySlice<UInt8>>

        init(_ parts: [ArraySlice<UInt8>]) {
            unread = parts[...]
        }

        func read(into block: UnsafeMutableRawBufferPointer) -> Int {
            var count = 0
            while count < block.count, let part = unread.first {
                let piece = part.prefix(block.count - count)
                piece.withUnsafeBytes { UnsafeMutableRawBufferPointer(rebasing: block[count...]).copyMemory(from: $0) }
                count += piece.count
                unread[unread.startIndex] = part.dropFirst(piece.count)
                if piece.count == part.count { unread.removeFirst() }
            }
            return count
        }
    }

    extension Response {
        /// libmicrohttpd's response with this body, which the caller must destroy.
        func makeBody() -> OpaquePointer? {
            // A short body is copied, so that it leaves in one packet with the head.
            guard length > RequestBudget.allowance else {
                let bytes = parts.reduce(into: [UInt8]()) { $0 += $1 }
                return bytes.withUnsafeBytes {
                    MHD_create_response_from_buffer(
                        $0.count, UnsafeMutableRawPointer(mutating: $0.baseAddress), coffer_http_copy)
                }
            }
            let reader = Unmanaged.passRetained(BodyReader(parts))
            let made = MHD_create_response_from_callback(
                UInt64(length), BodyReader.blockSize,
                { reader, _, block, size in
                    guard let reader else { return -1 }
                    return Unmanaged<BodyReader>.fromOpaque(reader).takeUnretainedValue()
                        .read(into: UnsafeMutableRawBufferPointer(start: block, count: size))
                }, reader.toOpaque(), { reader in if let reader { Unmanaged<BodyReader>.fromOpaque(reader).release() } }
            )
            if made == nil { reader.release() }
            return made
        }
    }
#endif
