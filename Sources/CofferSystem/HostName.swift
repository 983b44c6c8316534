import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// What this machine calls itself, as printable text.
package func hostName() -> String {
    var name = [CChar](repeating: 0, count: 256)
    gethostname(&name, name.count - 1)
    return String(decoding: name.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self).printable
}
