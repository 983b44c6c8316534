import CofferEncoding

/// The descriptor record of BIP-129: a version, a descriptor or template, its paths, and the wallet's first address.
struct BSMSRecord {
    let descriptor: BitcoinDescriptor

    private static let header: String = "BSMS 1.0"
    private static let noPaths: String = "No path restrictions"

    /// Nil unless one of the lines is a record's first. The first address must be the descriptor's.
    init?(_ lines: [String]) throws {
        let lines = lines.filter { !$0.isEmpty && !$0.hasPrefix("```") }
        func words(_ line: String) -> [Substring] { line.uppercased().split(separator: " ") }
        let start = lines.firstIndex { line in
            let words = words(line)
            return words.count == 2 && words[0] == "BSMS" && words[1].first?.isNumber == true
        }
        guard let start else { return nil }
        guard words(lines[start]) == words(Self.header) else {
            throw Self.reject("is not of version 1.0", hint: "export the wallet's descriptor in its place")
        }
        let rest = lines[(start + 1)...]
        let pathsLine = rest.lastIndex { $0.hasPrefix("/") && !$0.contains(")") || words($0) == words(Self.noPaths) }
        let found = try DescriptorScanner.descriptors(in: rest[..<(pathsLine ?? rest.endIndex)].joined(separator: "\n"))
        guard !found.isEmpty else { throw UnreadWalletFile.keysOnly }
        guard found.count == 1, let pathsLine, let last = rest[(pathsLine + 1)...].first(where: { $0.first != "#" })
        else {
            throw Self.reject("does not have one descriptor, its paths and its first address", hint: "copy all of it")
        }
        let address = try locating("the BSMS record's first address") { try BitcoinAddress(parsing: last) }
        let paths = lines[pathsLine].first == "/" ? lines[pathsLine].split(separator: ",") : []
        let readings = try Self.readings(
            of: DescriptorText.checkedBody(of: found[0].text), paths: paths.map { String($0).trimmed })
        let match = try readings.map(BitcoinDescriptor.init(body:)).first {
            try $0.address(network: .testnet).script == address.script
        }
        guard let match else {
            throw Self.reject(
                "gives \(address) as its first address, and its descriptor has another",
                hint: "do not use this wallet: the record was changed or damaged, so get it again from the coordinator")
        }
        descriptor = match
    }

    /// What the record may mean, likeliest first. Some coordinators write xpubs with no steps, or with only `/*`, and mean
    /// both branches; the first address settles that.
    private static func readings(of template: String, paths: [String]) throws -> [String] {
        func expanded(_ paths: [String], replacing steps: [String]) throws -> String {
            try DescriptorText.merging(
                paths.map { path in
                    try DescriptorText.respelt(
                        DescriptorText.rewritingXpubs(in: template) { if steps.contains($0.steps) { $0.steps = path } })
                })
        }
        guard !paths.isEmpty else {
            return try [DescriptorText.respelt(template), expanded(["/0/*", "/1/*"], replacing: ["", "/*", "/**"])]
        }
        let arePlain = paths.allSatisfy { $0.first == "/" && $0.allSatisfy { "/*0123456789".contains($0) } }
        guard paths.count <= 2, arePlain else {
            throw reject("has other paths than one for receiving and one for change", hint: "use /0/*,/1/*")
        }
        return [try expanded(paths, replacing: ["", "/**", paths[0]])]
    }

    static func text(of descriptor: BitcoinDescriptor, network: BitcoinNetwork) throws -> String {
        let isTemplate = descriptor.isRanged && descriptor.keys.allSatisfy { $0.hasStandardBranches || !$0.isRanged }
        let template = DescriptorText.rewritingXpubs(in: descriptor.body) {
            if $0.steps == DescriptorText.WrittenXpub.bothBranches { $0.steps = "/**" }
        }
        // An xpub with no steps would be read as a part of the template.
        let lines =
            isTemplate && !descriptor.keys.contains(where: \.isBareXpub)
            ? [template, "/0/*,/1/*"] : [descriptor.description, noPaths]
        return ([header] + lines + [try descriptor.address(network: network).description]).joined(separator: "\n")
    }

    private static func reject(_ problem: String, hint: String) -> CofferError {
        CofferError(.badInput, "the BSMS record \(problem)", hint: hint)
    }
}
