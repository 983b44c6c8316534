import CofferEncoding

/// A call that transfers or approves tokens. It is decoded as leniently as any contract would, so that odd encodings
/// cannot hide a transfer.
struct TokenCall {
    enum Effect {
        /// `owner` is nil when the tokens are the sender's own.
        case transfer(Tokens, owner: EthereumAddress?, to: EthereumAddress)
        case approve(Tokens, spender: EthereumAddress)
        case approveAll(spender: EthereumAddress, isApproved: Bool)
    }

    enum Tokens {
        case units(UInt256)
        /// ERC-20 and ERC-721 share some functions, whose number is then an amount or a token's id.
        case unitsOrID(UInt256)
        case id(UInt256)
        case unitsOfID(UInt256, id: UInt256)
        /// A batch of ERC-1155, whose lists are not read.
        case several
    }

    let signature: String
    let effect: Effect
    /// The token, if it is not the contract that is called, as with Permit2.
    let token: EthereumAddress?
    /// The number of bytes after the last argument, which contracts ignore. It is zero if the arguments have no fixed
    /// length.
    let extraBytes: Int
    /// Whether an address or a bool has bits set outside its type. Old contracts take it, and new ones revert.
    let hasStrayBits: Bool

    /// Fails unless the data has a known selector and a 32-byte word for each argument.
    init?(_ data: [UInt8]) {
        guard let function = EthereumSelector(data: data).flatMap({ Self.functions[$0] }) else { return nil }
        let arguments = Arguments(data: data, roles: function.roles)
        let length = 4 + 32 * function.roles.count
        guard data.count >= length, let effect = arguments.effect else { return nil }
        signature = function.signature
        self.effect = effect
        token = arguments.address(.token)
        extraBytes = function.roles.contains(.offset) ? 0 : data.count - length
        hasStrayBits = arguments.hasStrayBits
    }

    /// The recipient and amount, if the data is exactly the canonical encoding of an ERC-20 `transfer`.
    var exactTransfer: (to: EthereumAddress, amount: UInt256)? {
        guard signature == "transfer(address,uint256)", extraBytes == 0, !hasStrayBits,
            case .transfer(.units(let amount), _, let to) = effect
        else { return nil }
        return (to, amount)
    }

    /// Who gets the tokens, or the right to move them.
    var beneficiary: EthereumAddress {
        switch effect {
        case .transfer(_, _, let address), .approve(_, let address), .approveAll(let address, _): address
        }
    }

    /// The call as the journal records it.
    var json: JSON {
        var json = JSON.members(["function": .string(signature), "token": token.map(JSON.address)])
        func add(_ tokens: Tokens) {
            switch tokens {
            case .units(let amount), .unitsOrID(let amount): json["amount"] = .string(amount.description)
            case .id(let id): json["tokenId"] = .string(id.description)
            case .unitsOfID(let amount, let id):
                (json["amount"], json["tokenId"]) = (.string(amount.description), .string(id.description))
            case .several: break
            }
        }
        switch effect {
        case .transfer(let tokens, let owner, let to):
            (json["owner"], json["to"]) = (owner.map(JSON.address), .address(to))
            add(tokens)
        case .approve(let tokens, let spender):
            json["spender"] = .address(spender)
            add(tokens)
        case .approveAll(let spender, let isApproved):
            (json["spender"], json["approved"]) = (.address(spender), .bool(isApproved))
        }
        if extraBytes > 0 { json["extraBytes"] = .integer(extraBytes) }
        if hasStrayBits { json["strayBits"] = true }
        return json
    }
}

extension TokenCall {
    /// What a word of the arguments holds. An `offset` points to bytes or a list further on.
    enum Role {
        case owner, to, spender, token, amount, amountOrID, id, flag, expiry, offset
    }

    /// The functions that move or approve tokens: ERC-20 and its common additions, ERC-223, 677, 721, 777, 1155,
    /// 1363 and 6909, and Permit2.
    static let functions: [EthereumSelector: (signature: String, roles: [Role])] = layouts.reduce(into: [:]) {
        $0[EthereumSelector(hashing: $1.key)] = ($1.key, $1.value)
    }

    private static let layouts: KeyValuePairs<String, [Role]> = [
        "transfer(address,uint256)": [.to, .amount],
        "transferFrom(address,address,uint256)": [.owner, .to, .amountOrID],
        "approve(address,uint256)": [.spender, .amountOrID],
        "increaseAllowance(address,uint256)": [.spender, .amount],
        "increaseApproval(address,uint256)": [.spender, .amount],
        "transfer(address,uint256,bytes)": [.to, .amount, .offset],
        "safeTransferFrom(address,address,uint256)": [.owner, .to, .id],
        "safeTransferFrom(address,address,uint256,bytes)": [.owner, .to, .id, .offset],
        "setApprovalForAll(address,bool)": [.spender, .flag],
        "send(address,uint256,bytes)": [.to, .amount, .offset],
        "authorizeOperator(address)": [.spender],
        "operatorSend(address,address,uint256,bytes,bytes)": [.owner, .to, .amount, .offset, .offset],
        "safeTransferFrom(address,address,uint256,uint256,bytes)": [.owner, .to, .id, .amount, .offset],
        "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)": [.owner, .to, .offset, .offset, .offset],
        "transferAndCall(address,uint256)": [.to, .amount],
        "transferAndCall(address,uint256,bytes)": [.to, .amount, .offset],
        "transferFromAndCall(address,address,uint256)": [.owner, .to, .amount],
        "transferFromAndCall(address,address,uint256,bytes)": [.owner, .to, .amount, .offset],
        "approveAndCall(address,uint256)": [.spender, .amount],
        "approveAndCall(address,uint256,bytes)": [.spender, .amount, .offset],
        "transfer(address,uint256,uint256)": [.to, .id, .amount],
        "transferFrom(address,address,uint256,uint256)": [.owner, .to, .id, .amount],
        "approve(address,uint256,uint256)": [.spender, .id, .amount],
        "setOperator(address,bool)": [.spender, .flag],
        "approve(address,address,uint160,uint48)": [.token, .spender, .amount, .expiry],
        "transferFrom(address,address,uint160,address)": [.owner, .to, .amount, .token],
        "transferFrom((address,address,uint160,address)[])": [.offset],
    ]

    /// The 32-byte words that follow the selector, by their roles.
    private struct Arguments {
        let data: [UInt8]
        let roles: [Role]

        var effect: Effect? {
            if let to = address(.to) { return .transfer(tokens ?? .several, owner: address(.owner), to: to) }
            guard let spender = address(.spender) else { return nil }
            return tokens.map { .approve($0, spender: spender) }
                ?? .approveAll(spender: spender, isApproved: number(.flag) != .zero)
        }

        var hasStrayBits: Bool {
            [Role.owner, .to, .spender, .token].contains { word($0)?.prefix(12).contains { $0 != 0 } == true }
                || number(.flag) ?? .zero > 1
        }

        func address(_ role: Role) -> EthereumAddress? {
            word(role).flatMap { EthereumAddress(exactly: $0.dropFirst(12)) }
        }

        private var tokens: Tokens? {
            guard let id = number(.id) else {
                return number(.amount).map(Tokens.units) ?? number(.amountOrID).map(Tokens.unitsOrID)
            }
            return number(.amount).map { .unitsOfID($0, id: id) } ?? .id(id)
        }

        private func number(_ role: Role) -> UInt256? { word(role).flatMap { UInt256(bigEndian: $0) } }

        private func word(_ role: Role) -> ArraySlice<UInt8>? {
            roles.firstIndex(of: role).map { data.dropFirst(4 + 32 * $0).prefix(32) }
        }
    }
}
