import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// How to reach a TPM, as the configuration string of a TCTI, which is tpm2-tss's name for a transport.
///
/// Only transports that lead straight to a TPM are accepted. The others can run a shell command, load any library or
/// log the traffic.
struct TPMAddress: Hashable, Sendable {
    let tcti: String
    /// A normalized form of the address, by which two spellings of it are recognized as one TPM.
    let identity: String
    let devicePath: String?
    /// Whether a resource manager gives each connection handles of its own, and flushes them when it closes.
    var isManaged: Bool

    init(parsing text: String) throws {
        let parts = text.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
        let (name, options) = (text.isEmpty ? "device" : parts[0].lowercased(), parts.count == 2 ? parts[1] : "")
        switch name {
        case "device":
            let path = options.isEmpty ? "/dev/tpmrm0" : options
            guard path.hasPrefix("/") else { throw Self.malformed("the device's path is not absolute") }
            (tcti, identity, devicePath) = ("device:\(path)", path, path)
            isManaged = path.split(separator: "/").last?.hasPrefix("tpmrm") == true
            return
        case "swtpm", "mssim":
            let values = try Self.values(in: options, named: ["host", "port", "path"])
            let port = values["port"] ?? "2321"
            // The emulator's control channel is on the next port, so 65535 cannot be used.
            guard port.utf8.allSatisfy(\.isASCIIDigit), let number = Int(port), (1..<65535).contains(number) else {
                throw Self.malformed("the port \(port.quoted) is not a number from 1 to 65534")
            }
            guard values["path"].map({ $0.hasPrefix("/") && values.count == 1 }) ?? true else {
                throw Self.malformed("a socket's path must be absolute, and have no host or port beside it")
            }
            let host = values["host"].flatMap { $0 == "127.0.0.1" ? nil : $0.lowercased() } ?? "localhost"
            (identity, isManaged) = (values["path"] ?? "\(host):\(number)", false)
        case "tabrmd":
            _ = try Self.values(in: options, named: ["bus_name", "bus_type"])
            (identity, isManaged) = ("tabrmd:\(options)", true)
        default:
            throw Self.malformed("\(name.quoted) is not device, swtpm, mssim or tabrmd")
        }
        (tcti, devicePath) = (options.isEmpty ? name : "\(name):\(options)", nil)
    }

    private static func values(in options: String, named names: [String]) throws -> [String: String] {
        var values: [String: String] = [:]
        for option in options.isEmpty ? [] : options.split(separator: ",", omittingEmptySubsequences: false) {
            let halves = option.split(separator: "=", omittingEmptySubsequences: false).map(String.init)
            guard names.contains(halves[0]) else {
                throw malformed("\(halves[0].quoted) is not \(names.listed(with: "or"))")
            }
            guard halves.count == 2, !halves[1].isEmpty, values.updateValue(halves[1], forKey: halves[0]) == nil else {
                throw malformed("\(halves[0]) must have exactly one value")
            }
        }
        return values
    }

    private static func malformed(_ problem: String) -> CofferError {
        CofferError(
            .usage, "in the TPM's address, \(problem)",
            hint: "write tpm:device:/dev/tpmrm0, or tpm:swtpm:port=2321 for an emulator")
    }

    static func findDevices(under root: String) -> [Finding] {
        let names = ((try? Path.names(in: root + "/dev")) ?? []).filter { $0.hasPrefix("tpmrm") }
        guard !names.isEmpty else { return [Finding(.fine, "this machine shows no TPM 2.0")] }
        return names.map { name in
            let path = "/dev/\(name.printable)"
            return access(root + path, R_OK | W_OK) == 0
                ? Finding(.fine, "there is a TPM at tpm:device:\(path)")
                : Finding(.warning, "this user may not open the TPM at \(path)", hint: "join the group tss to use it")
        }
    }
}
