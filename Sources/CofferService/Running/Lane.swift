import CofferSystem

/// The service's work, sorted by what it may have to wait for. An enclave or a node that is stuck then holds up only the
/// requests that need it.
enum Lane: Int, WorkLane {
    /// Unwraps and signs one digest at a time.
    case signing
    /// Authenticates and parses short requests.
    case intake
    /// Parses long bodies, which takes much memory.
    case bulk
    /// Lists keys, accounts or requests, which may take seconds.
    case listing
    /// Needs the enclave for longer: PSBTs, new keys and addresses.
    case wallet
    /// Waits for the node's answer.
    case node
    /// Waits for the node several times over, and for commits in between.
    case sending
    /// Reads the wallet for its users.
    case oversight
    /// Freezes, revokes and approves, which must not wait behind any client's work or any reader's.
    case control
    /// Answers requests whose idempotency key has been used, which waits for a commit.
    case repeats
    /// Signs people in. Anyone can ask for that, so it shares its threads with nothing else.
    case signIn

    static let queueLimit: Int = 4096

    /// Work that needs only the processor gets one thread for each core. More would take processor time from the
    /// journal's thread and the server's, so signed requests would pile up waiting for a commit.
    func width(signsInProcess: Bool) -> Int {
        switch self {
        case .signing: signsInProcess ? Parallel.cores : min(4 * Parallel.cores, 32)
        case .intake: signsInProcess ? Parallel.cores : min(2 * Parallel.cores, 32)
        case .bulk: 1
        case .listing, .oversight, .control, .signIn: 2
        case .wallet: 4
        case .node, .repeats: 32
        case .sending: 128
        }
    }
}

typealias Workers = WorkerPool<Lane>
