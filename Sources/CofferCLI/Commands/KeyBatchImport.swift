import Coffer
import CofferSystem

extension Parameter {
    static let importBatch: Parameter = .option(
        "--batch", "PATH", "A folder of keystores, or a table with a key column (- for standard input)")
    static let prefix: Parameter = .option(
        "--prefix", "P", "Name a batch's keys P-NAME, or P-ADDRESS where they have no names (default: key)")
    static let passwordFolder: Parameter = .option(
        "--password-dir", "DIR", "A folder with a password file for each keystore, named as it or its address is")
}

extension Command {
    /// `key import --batch`.
    static func importBatch(_ call: Invocation) throws {
        let path = try call[.importBatch] == "-" ? "/dev/stdin" : call.value(.importBatch)
        let isFolder = try Path.status(of: path)?.isFolder == true
        guard try isFolder || !call.has(.passwordFolder) || Path.status(of: path) == nil else {
            throw call.command.misuse(
                "--password-dir is only for a folder of keystores", hint: "give the table a password column")
        }
        var password = try call.password(inFile: .passwordFile)
        let (wallet, progress) = (try call.wallet(), call.output.progress("Importing"))
        var counts = ImportCounts(output: call.output)
        if isFolder {
            if password == nil, !call.has(.passwordFolder) {
                password = try Terminal()?.secretLine(prompt: "The keystores' password: ")
            }
            try wallet.importKeys(
                fromKeystoresIn: path,
                passwords: call[.passwordFolder].map(KeystorePasswords.folder) ?? .common(password),
                prefix: call[.prefix] ?? "key", isExportable: call.has(.exportable), progress: progress
            ) { counts.add($0) }
        } else {
            try wallet.importKeys(
                fromTable: path, password: password, prefix: call[.prefix], isExportable: call.has(.exportable),
                progress: progress
            ) { counts.add($0) }
        }
        try counts.finish()
    }
}

/// Counts a batch's outcomes, and tells of each that needs a look.
private struct ImportCounts {
    let output: Output
    var imported: Int = 0
    var passedOver: Int = 0
    var failed: Int = 0
    var codes: Set<CofferError.Code> = []
    /// Under --json, where standard error must be the one error.
    var heldFailures: [String] = []

    mutating func add(_ report: ImportReport) {
        switch report.outcome {
        case .imported:
            imported += 1
            for warning in report.warnings { output.warn("\(report.place): \(warning)") }
        case .passedOver(let key, let requestedName):
            passedOver += 1
            if key.name != requestedName {
                output.remark(
                    "\(report.place): the wallet has this key as \(key.reference), so there is no \(requestedName)")
            }
        case .failed(let error):
            failed += 1
            codes.insert(error.code)
            let line = error.at(report.place).inCommandWords.description
            if output.isJSON { heldFailures.append(line) } else { output.log(line) }
        }
    }

    func finish() throws {
        let counts =
            "\(imported.counted("key"))" + (passedOver > 0 ? ", and passed over \(passedOver) that the wallet had" : "")
        guard failed == 0 else {
            let summary = "\(failed) of \(imported + passedOver + failed) failed; imported \(counts)"
            throw CofferError(
                codes.count == 1 ? codes.first ?? .badInput : .badInput,
                ([summary] + heldFailures).joined(separator: "\n"),
                hint: "mend what is listed, and run the same command again")
        }
        guard imported + passedOver > 0 else {
            throw CofferError(
                .badInput, "the batch holds no keys", hint: "check that this is the right folder or table")
        }
        output.print("Imported \(counts)", json: ["imported": .integer(imported), "passedOver": .integer(passedOver)])
    }
}
