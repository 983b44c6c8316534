// The part of LocalAuthentication that Coffer uses, as of macOS 15. None of its classes is Sendable.
@_exported import Foundation

public enum LAPolicy: Int, Sendable {
    case deviceOwnerAuthenticationWithBiometrics = 1
}

open class LAContext: NSObject {
    open var localizedReason: String = ""
    open var interactionNotAllowed: Bool = false
    open var domainState: LADomainState { fatalError() }
    open func canEvaluatePolicy(_ policy: LAPolicy, error: NSErrorPointer) -> Bool { fatalError() }
}

open class LADomainState: NSObject {
    open var biometry: LADomainStateBiometry { fatalError() }
}

open class LADomainStateBiometry: NSObject {
    open var stateHash: Data? { fatalError() }
}
