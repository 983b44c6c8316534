import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords

extension Route {
    /// The routes by which a user approves or rejects a request.
    static let forApprovals: [Route] = Vote.allCases.map { vote in
        Route(
            "POST", "/v1/requests/{id}/\(vote.rawValue)", for: .users(.approver),
            .client(.control) { service, request in
                let field = try request.fields(["signature"]).required("signature")
                let signature: UserSignature =
                    if case .object = field.value {
                        try .passkey(PasskeyAssertion(field), at: service.passkeyOrigin())
                    } else { try UserSignature(field) }
                let asked = VoteRequest(request.parameter, vote, signature: signature)
                return .json(try service.engine.perform(asked, as: request.principal).json)
            })
    }
}
