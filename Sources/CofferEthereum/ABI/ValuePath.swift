import CofferEncoding

/// A way into a call's arguments or a typed message, such as `order.items[*].token`.
package struct ValuePath: Hashable, Sendable, CustomStringConvertible {
    package enum Step: Hashable, Sendable {
        case member(String)
        /// An element of an array, or a member of a call's tuple by its position.
        case element(Int)
        case everyElement
    }

    package let steps: [Step]
    package let description: String

    package init(parsing text: String) throws {
        let malformed = CofferError(
            .badInput, "\(text.quoted) is not a path",
            hint: "write a name, and after it any of .member, [0] and [*], in at most 256 bytes")
        guard (1...256).contains(text.utf8.count), text.trimmed.printable == text else { throw malformed }
        var (rest, steps) = (text[...], [Step]())
        while let mark = rest.first {
            if mark == "[" {
                let inside = rest.dropFirst().prefix { $0 != "]" }
                let index = inside.utf8.allSatisfy(\.isASCIIDigit) ? Int(inside) : nil
                guard inside.endIndex < rest.endIndex, inside == "*" || index != nil else { throw malformed }
                steps.append(index.map(Step.element) ?? .everyElement)
                rest = rest[inside.endIndex...].dropFirst()
            } else {
                let name = rest.dropFirst(mark == "." ? 1 : 0).prefix { !".[]".contains($0) }
                guard !name.isEmpty, (mark == ".") != steps.isEmpty else { throw malformed }
                steps.append(.member(String(name)))
                rest = rest[name.endIndex...]
            }
        }
        (self.steps, description) = (steps, text)
    }
}

/// A tree of typed values that a `ValuePath` can lead into.
package protocol PathSource: Sendable {
    /// The value, unless it is an array, a tuple or a struct.
    var scalar: ABIValue? { get }

    /// What a step leads to, or nil if there is no such place.
    func children(at step: ValuePath.Step) -> [Self]?
}

extension PathSource {
    /// Every value at a path; none for the elements of an empty array. It is nil if the path is missing anywhere, or ends
    /// at something that is not a single value.
    package func values(at path: ValuePath) -> [ABIValue]? {
        var values: [ABIValue] = []
        return collect(path.steps[...], into: &values) ? values : nil
    }

    private func collect(_ steps: ArraySlice<ValuePath.Step>, into values: inout [ABIValue]) -> Bool {
        guard let step = steps.first else {
            guard let scalar else { return false }
            values.append(scalar)
            return true
        }
        return children(at: step)?.allSatisfy { $0.collect(steps.dropFirst(), into: &values) } ?? false
    }
}
