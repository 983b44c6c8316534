import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy

/// Finds the lines of a batch that want the same slot, a place in a chain that only one transaction can take, for
/// different things. It keeps only hashes, which have 64 bits and a secret seed, so a line costs it 24 bytes.
struct NonceClaims {
    private var claims: [(slot: Int, content: Int, line: Int)] = []

    init(capacity: Int) {
        claims.reserveCapacity(capacity)
    }

    /// Claims with equal `content` are no rivals.
    mutating func add(_ transaction: EthereumTransaction, from sender: EthereumAddress, content: Int, line: Int) {
        var slot = Hasher()
        slot.combine(transaction.chainID)
        slot.combine(sender)
        slot.combine(transaction.nonce)
        claims.append((slot.finalize(), content, line))
    }

    /// The earliest line whose slot another has claimed, that other line, and how many such rivals there are.
    mutating func rivals() -> (line: Int, first: Int, count: Int)? {
        claims.sort { ($0.slot, $0.line) < ($1.slot, $1.line) }
        guard var first = claims.first else { return nil }
        var (earliest, count) = ((line: Int.max, first: 0), 0)
        for claim in claims {
            if claim.slot != first.slot { first = claim }
            guard claim.content != first.content else { continue }
            if claim.line < earliest.line { earliest = (claim.line, first.line) }
            count += 1
        }
        return count == 0 ? nil : (earliest.line, earliest.first, count)
    }
}

// Two different payments with one nonce are refused, since one payee would go unpaid with no sign of it.
extension NonceClaims {
    /// The same payment at other fees is no rival, and nor is its cancel. `operations` tell the senders.
    mutating func addPayments(of request: EthereumBatchRequest, operations: [RequestOperation]) {
        for (index, line) in (request.lineNumbers ?? []).enumerated() {
            guard case .ethereum(let intent)? = operations[index].intent, let sender = intent.from, !intent.isCancel
            else { continue }
            let transaction = request.transactions[index]
            var payment = Hasher()
            payment.combine(transaction.to)
            payment.combine(transaction.value)
            transaction.data.withUnsafeBytes { payment.combine(bytes: $0) }
            add(transaction, from: sender, content: payment.finalize(), line: line)
        }
    }

    mutating func requireOnePaymentPerNonce() throws {
        guard let (line, first, _) = rivals() else { return }
        throw CofferError(
            .badInput,
            "line \(line): line \(first) is another payment with the same chain, sender and nonce, so only one of them could be mined",
            hint: "give each its own nonce; if one is meant to replace the other, sign them apart")
    }
}
