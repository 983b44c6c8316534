// swift-tools-version: 6.3

import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error), .enableUpcomingFeature("ExistentialAny")]

func module(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .target(
        name: name, dependencies: dependencies,
        swiftSettings: strict + [.enableUpcomingFeature("MemberImportVisibility")])
}

func tests(of name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .testTarget(
        name: "\(name)Tests", dependencies: [.target(name: name), "CofferTestSupport"] + dependencies,
        swiftSettings: strict)
}

/// A C library of the system, with the Debian package that holds its headers.
func library(_ name: String, pkgConfig: String?, apt: String) -> Target {
    .systemLibrary(name: name, path: "Sources/C/\(name)", pkgConfig: pkgConfig, providers: [.apt([apt])])
}

let libraries: [Target] = [
    library("COpenSSL", pkgConfig: "libcrypto", apt: "libssl-dev"),
    library("CSecp256k1", pkgConfig: "libsecp256k1", apt: "libsecp256k1-dev"),
    library("CSodium", pkgConfig: "libsodium", apt: "libsodium-dev"),
    // Its pkg-config file holds a flag that SwiftPM refuses.
    library("CUTF8Proc", pkgConfig: nil, apt: "libutf8proc-dev"),
    library("CTPM", pkgConfig: "tss2-esys", apt: "libtss2-dev"),
    // Only its header is used, and its pkg-config file would link the library.
    library("CPKCS11", pkgConfig: nil, apt: "libp11-kit-dev"),
    .target(name: "CScrub", dependencies: ["COpenSSL"], path: "Sources/C/CScrub"),
    .target(name: "CExit", path: "Sources/C/CExit"),
    .target(name: "CConsole", path: "Sources/C/CConsole"),
    library("CSQLite", pkgConfig: "sqlite3", apt: "libsqlite3-dev"),
    library("CPostgres", pkgConfig: "libpq", apt: "libpq-dev"),
    library("CSecretService", pkgConfig: "glib-2.0", apt: "libsecret-1-dev"),
    library("CMicroHTTPD", pkgConfig: "libmicrohttpd", apt: "libmicrohttpd-dev"),
    library("CCurl", pkgConfig: "libcurl", apt: "libcurl4-openssl-dev"),
]

let modules: [Target] = [
    module("CofferEncoding", ["CSodium"]),
    module("CofferSystem", ["CofferEncoding"]),
    module("CofferCrypto", ["CofferEncoding", "COpenSSL", "CSecp256k1", "CSodium"]),
    module("CofferSecrets", ["CofferCrypto", "CofferSystem", "CScrub", "CSodium", "CUTF8Proc"]),
    module("CofferKeyFiles", ["CofferSecrets", "COpenSSL", "CSodium"]),
    module(
        "CofferEnclave",
        [
            "CofferSecrets", "CExit", .target(name: "CTPM", condition: .when(traits: ["TPM"])),
            .target(name: "CPKCS11", condition: .when(traits: ["PKCS11"])),
        ]),
    module("CofferEthereum", ["CofferEncoding", "CofferCrypto"]),
    module("CofferBitcoin", ["CofferCrypto", "CofferSystem"]),
    module("CofferPolicy", ["CofferEthereum", "CofferBitcoin"]),
    module("CofferRecords", ["CofferEnclave", "CofferStorage", "CofferPolicy"]),
    module("CofferJournal", ["CofferRecords"]),
    module("CofferVault", ["CofferJournal", "CofferKeyFiles"]),
    module("CofferEngine", ["CofferVault"]),
    module("Coffer", ["CofferEngine"]),
    module("CofferFixtures", ["Coffer"]),
    // Not held to MemberImportVisibility, under which libc's socket types may count as libmicrohttpd's own.
    .target(
        name: "CofferHTTP",
        dependencies: ["CofferSecrets", .target(name: "CMicroHTTPD", condition: .when(traits: ["Service"]))],
        swiftSettings: strict),
    module(
        "CofferService",
        ["CofferEngine", "CofferHTTP", "CConsole", .target(name: "CCurl", condition: .when(traits: ["Service"]))]),
    module("CofferCLI", ["Coffer", "CofferFixtures", "CofferService"]),
    module(
        "CofferStorage",
        [
            "CofferEncoding", "CofferSystem", "CSQLite",
            .target(name: "CPostgres", condition: .when(traits: ["Postgres"])),
            .target(name: "CSecretService", condition: .when(traits: ["SecretService"])),
        ]),
]

// Lazy binding would spill registers, and any key in them, to the stack. The flag is on this target alone, since a
// package that is named by URL may have no unsafe flags in its libraries.
let command: Target = .executableTarget(
    name: "CofferMain", dependencies: ["CofferCLI"], swiftSettings: strict,
    linkerSettings: [.unsafeFlags(["-Xlinker", "-z", "-Xlinker", "now"], .when(platforms: [.linux]))])

// The fuzz targets are tests, so that every test run compiles them. Only scripts/fuzz makes a program of them.
let fuzzing: Target =
    Context.environment["COFFER_FUZZING"] == nil
    ? .testTarget(
        name: "FuzzTests", dependencies: ["Coffer", "CofferTestSupport"], path: "Tests/Fuzz", exclude: ["Main.swift"],
        swiftSettings: strict)
    : .executableTarget(
        name: "Fuzzer", dependencies: ["Coffer", "CofferTestSupport"], path: "Tests/Fuzz", exclude: ["FuzzTests.swift"],
        swiftSettings: strict)

let testing: [Target] = [
    fuzzing,
    .target(
        name: "CofferTestSupport", dependencies: ["CofferEncoding", "CofferSystem"], path: "Tests/CofferTestSupport",
        swiftSettings: strict),
    .executableTarget(
        name: "ResidueProbe", dependencies: ["Coffer"], path: "Tests/ResidueProbe", swiftSettings: strict),
    .executableTarget(
        name: "LibraryBenchmark", dependencies: ["Coffer"], path: "Benchmarks/Library", swiftSettings: strict),
    tests(of: "Coffer"),
    tests(of: "CofferCLI"),
    tests(of: "CofferFixtures", ["CofferCLI"]),
    tests(of: "CofferEncoding"),
    tests(of: "CofferSystem"),
    tests(of: "CofferCrypto"),
    tests(of: "CofferSecrets"),
    tests(of: "CofferKeyFiles"),
    tests(of: "CofferEnclave", ["Coffer"]),
    tests(of: "CofferEthereum", ["CofferSecrets"]),
    tests(of: "CofferHTTP"),
    tests(of: "CofferPolicy"),
    tests(of: "CofferStorage"),
    tests(of: "CofferBitcoin", ["CofferSecrets"]),
]

let package = Package(
    name: "Coffer",
    platforms: [.macOS(.v15)],
    products: [
        .library(name: "Coffer", targets: ["Coffer"]),
        .library(name: "CofferFixtures", targets: ["CofferFixtures", "CofferCLI"]),
        .executable(name: "coffer", targets: ["CofferMain"]),
    ],
    traits: [
        .trait(name: "Service", description: "The HTTP signing service, on libmicrohttpd and libcurl."),
        .trait(name: "TPM", description: "The TPM 2.0 enclave, on tpm2-tss."),
        .trait(name: "PKCS11", description: "The enclave for HSMs and tokens, on p11-kit's header."),
        .trait(name: "Postgres", description: "The PostgreSQL keychain and journal, on libpq."),
        .trait(name: "SecretService", description: "The Secret Service keychain, on libsecret."),
        .default(enabledTraits: []),
    ],
    targets: libraries + modules + [command] + testing,
    swiftLanguageModes: [.v6]
)
