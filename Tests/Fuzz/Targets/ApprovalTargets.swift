import Coffer

/// An SSH key or signature reads back from its own text, and no signature is valid for a message that was not signed.
struct SSHTarget: FuzzTarget {
    static let name = "ssh"

    init(folder: String) {}

    /// Throwaway keys of ssh-keygen, each with its signature of "a statement".
    func seeds() -> [[UInt8]] {
        [
            """
            AAAAC3NzaC1lZDI1NTE5AAAAIA5LfC2NWBG60+/Q9c8GCWW5BTd8FB+N6VJCtJq+MZ03
            """,
            """
            U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgDkt8LY1YEbrT79D1zwYJZbkFN3wUH43pUkK0mr4xnTcAAAAOY29mZmVy
            LWFwcHJvdmUAAAAAAAAABnNoYTUxMgAAAFMAAAALc3NoLWVkMjU1MTkAAABAtz3OXE9Ki+BFbrSY11uQD54CB+BS/4hs0LWvYH3d
            3ibmIcnREMzlwuF6VvQCDUGaZ7jGmHM9liT/7CIsEuA0Aw==
            """,
            """
            AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBHjvHUJEMbMhv+Uvsz9JbgN8VXYCd1IJyZoxLpyF2L8jyPtl
            ZI3JC4TlGXgAfuFjaF8J11Qkfz9dJsaV3fRygEk=
            """,
            """
            U1NIU0lHAAAAAQAAAGgAAAATZWNkc2Etc2hhMi1uaXN0cDI1NgAAAAhuaXN0cDI1NgAAAEEEeO8dQkQxsyG/5S+zP0luA3xVdgJ3
            UgnJmjEunIXYvyPI+2VkjckLhOUZeAB+4WNoXwnXVCR/P10mxpXd9HKASQAAAA5jb2ZmZXItYXBwcm92ZQAAAAAAAAAGc2hhNTEy
            AAAAZAAAABNlY2RzYS1zaGEyLW5pc3RwMjU2AAAASQAAACBEJxLOaxR7xTlLveE9hVu3HZwUHHNG3rNTrPCjzGUB5AAAACEAjhbG
            UTp6QjPzf20Y1IlQY4PYfK1eOn3v3wLfD92MmXk=
            """,
        ].compactMap { Base64.decode($0) }
    }

    /// The input is the binary form, which a mutation is likelier to leave readable.
    func accepts(_ input: [UInt8]) throws -> Bool {
        _ = try unlessRefused { try SSHPublicKey.all(in: input) }
        for kind in [
            "ssh-ed25519", "ecdsa-sha2-nistp256", "sk-ssh-ed25519@openssh.com", "sk-ecdsa-sha2-nistp256@openssh.com",
        ] {
            guard let key = try unlessRefused({ try SSHPublicKey(parsing: "\(kind) \(input.base64)") }) else {
                continue
            }
            try require(SSHPublicKey(parsing: key.description) == key, "the key reads back")
            return true
        }
        let armored = "-----BEGIN SSH SIGNATURE-----\n\(input.base64)\n-----END SSH SIGNATURE-----\n"
        guard let signature = try unlessRefused({ try SSHSignature(parsing: armored) }) else { return false }
        try require(SSHSignature(parsing: signature.description).key == signature.key, "the signature reads back")
        try require(!signature.isValid(for: Array("unsigned".utf8), namespace: "coffer-approve"), "it is not valid")
        return true
    }
}

/// Whatever a service answers, its statement is printable, fits a terminal, and has no line that is not Coffer's own.
struct StatementTarget: FuzzTarget {
    static let name = "statement"

    private static let labels = [
        "Coffer request", "Wallet", "Asked by", "Key", "Action", "Greatest fee", "Payload", "Expires",
    ]

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        let address = JSON.string("0x" + String(repeating: "35", count: 20))
        let call: JSON = [
            "action": "eth.sign", "from": address, "functions": ["burn(uint256 amount)"],
            "transaction": [
                "chainId": "0x1", "to": address, "data": "0x42966c68\(String(repeating: "01", count: 32))",
            ],
        ]
        let typed = try Seeds.members("input", in: Seeds.cases("ethereum", of: "eth sign-typed-data")).compactMap {
            (try? EthereumTypedData(parsing: $0)).map {
                JSON.object([.init("action", "eth.sign-typed-data"), .init("from", address)] + $0.canonicalMembers)
            }
        }
        let payloads: [JSON] = [
            call, ["action": "batch", "requests": [call, call]],
            ["action": "eth.sign-message", "from": address, "message": "0x68690a"],
            [
                "action": "btc.sign", "network": "mainnet",
                "payments": [["script": "0014\(String(repeating: "35", count: 20))", "amount": 5]],
            ],
            ["action": "user.add", "name": "ann", "sshKeys": ["ssh-ed25519 AAAA"]],
            [
                "action": "policy.set", "before": ["rules": [["name": "payouts", "to": ["self"]]]],
                "after": try JSON(parsing: Seeds.file("Examples/payout-day/policy.json")),
            ],
        ]
        return (payloads + typed).map { payload in
            let request: JSON = [
                "id": "01", "wallet": "02", "client": "app", "key": "hot", "payload": payload, "maxFee": "7",
                "expires": "soon",
            ]
            return request.bytes
        }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let text = try unlessRefused({ try Statement(of: JSON(parsing: input)).text }) else { return false }
        try requirePrintable(text)
        let lines = text.unicodeScalars.split(separator: "\n")
        try require(lines.allSatisfy { $0.count <= 80 }, "every line fits")
        let labels = lines.filter { $0.first != " " }.map { String(String.UnicodeScalarView($0.prefix { $0 != ":" })) }
        try require(labels == Self.labels.filter(labels.contains), "its own lines come once, in order: \(labels)")
        return true
    }
}
