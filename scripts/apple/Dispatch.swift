// The part of Dispatch that the tests use.
@_exported import Darwin

public class DispatchQueue {
    public init(label: String) {}
    public func async(execute work: @escaping @Sendable () -> Void) {}
}

public struct DispatchTime {
    public static func now() -> DispatchTime { fatalError() }
    public static func + (time: DispatchTime, seconds: Double) -> DispatchTime { fatalError() }
}

public enum DispatchTimeoutResult {
    case success, timedOut
}

public final class DispatchSemaphore: Sendable {
    public init(value: Int) {}
    @discardableResult public func signal() -> Int { fatalError() }
    public func wait() {}
    public func wait(timeout: DispatchTime) -> DispatchTimeoutResult { fatalError() }
}
