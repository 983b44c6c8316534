// The part of Foundation and Core Foundation that Coffer uses.
@_exported import Darwin
@_exported import Dispatch

public typealias TimeInterval = Double
public typealias OSStatus = Int32

public struct Date: Hashable, Comparable, Sendable {
    public init() {}
    public init(timeIntervalSince1970: TimeInterval) {}
    public var timeIntervalSince1970: TimeInterval { fatalError() }
    public static func < (left: Date, right: Date) -> Bool { fatalError() }
}

public protocol ContiguousBytes {
    func withUnsafeBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R
}

extension Array: ContiguousBytes where Element == UInt8 {}

public struct Data: RandomAccessCollection, Hashable, Sendable {
    public init(_ elements: some Sequence<UInt8>) {}
    public var startIndex: Int { fatalError() }
    public var endIndex: Int { fatalError() }
    public subscript(index: Int) -> UInt8 { fatalError() }
}

open class JSONEncoder {
    public init() {}
    open func encode<T: Encodable>(_ value: T) throws -> Data { fatalError() }
}

open class JSONDecoder {
    public init() {}
    open func decode<T: Decodable>(_ type: T.Type, from data: Data) throws -> T { fatalError() }
}

open class NSObject {
    public init() {}
}

open class NSValue: NSObject {}
open class NSNumber: NSValue {}

open class Thread: NSObject {
    open class var callStackReturnAddresses: [NSNumber] { fatalError() }
    open class func detachNewThread(_ block: @escaping @Sendable () -> Void) {}
}

open class NSError: NSObject, Error, @unchecked Sendable {
    open var domain: String { fatalError() }
    open var code: Int { fatalError() }
}

/// The compiler calls this for `error as NSError`.
public func _convertErrorToNSError(_ error: any Error) -> NSError { fatalError() }

public typealias NSErrorPointer = UnsafeMutablePointer<NSError?>?

public typealias CFTypeRef = AnyObject
public class CFAllocator {}
public class CFError {}
public class CFString {}
public class CFDictionary {}

// These conformances make `as` bridge to and from Core Foundation, as it does on Apple's systems.
public protocol Bridged: _ObjectiveCBridgeable {}

extension Bridged {
    public func _bridgeToObjectiveC() -> _ObjectiveCType { fatalError() }
    public static func _forceBridgeFromObjectiveC(_ source: _ObjectiveCType, result: inout Self?) {}
    public static func _conditionallyBridgeFromObjectiveC(_ source: _ObjectiveCType, result: inout Self?) -> Bool {
        fatalError()
    }
    public static func _unconditionallyBridgeFromObjectiveC(_ source: _ObjectiveCType?) -> Self { fatalError() }
}

extension String: Bridged { public typealias _ObjectiveCType = CFString }
extension Dictionary: Bridged { public typealias _ObjectiveCType = CFDictionary }
