import CofferCrypto
import CofferEncoding

/// The whole of a typed message that has been hashed. It is read only through its types, so nothing that the signature
/// leaves out can be seen in it.
package final class TypedContent: Hashable, Sendable {
    private let schema: Schema
    private let primary: Int
    private let json: JSON
    private let digest: Digest32

    init(schema: Schema, primary: Int, message: JSON, digest: Digest32) {
        (self.schema, self.primary, json, self.digest) = (schema, primary, message, digest)
    }

    package var message: some PathSource { root }

    package static func == (left: TypedContent, right: TypedContent) -> Bool { left.digest == right.digest }
    package func hash(into hasher: inout Hasher) { hasher.combine(digest) }

    /// Whether the message has exactly this type, which must refer to no other struct. A name alone proves nothing.
    func hasType(_ signature: String) -> Bool {
        let type = schema.structs[primary]
        return signature.utf8.starts(with: type.name.utf8) && signature.utf8.elementsEqual(type.signature)
    }

    /// A member of the message itself, if it is a single value.
    subscript(name: String) -> ABIValue? { root.children(at: .member(name))?.first?.scalar }

    private var root: Node { Node(schema: schema, base: .structure(primary), dimensions: [], json: json) }

    private struct Node: PathSource {
        let schema: Schema
        let base: Schema.Base
        let dimensions: ArraySlice<Int?>
        let json: JSON

        var scalar: ABIValue? {
            guard dimensions.isEmpty, case .atom(let atom) = base, let value = try? json.atom(atom) else { return nil }
            return value == .negative(.zero) ? .uint(.zero) : value
        }

        func children(at step: ValuePath.Step) -> [Node]? {
            func element(_ json: JSON) -> Node {
                Node(schema: schema, base: base, dimensions: dimensions.dropLast(), json: json)
            }
            switch (step, base) {
            case (.member(let name), .structure(let index)) where dimensions.isEmpty:
                guard
                    let member = schema.structs[index].members.first(where: { ExactName($0.name) == ExactName(name) }),
                    let value = json.members?[ExactName(name)]
                else { return nil }
                return [Node(schema: schema, base: member.base, dimensions: member.dimensions[...], json: value)]
            case (.element(let index), _) where !dimensions.isEmpty:
                return json.array?.dropFirst(index).first.map { [element($0)] }
            case (.everyElement, _) where !dimensions.isEmpty: return json.array?.map(element)
            default: return nil
            }
        }
    }
}
