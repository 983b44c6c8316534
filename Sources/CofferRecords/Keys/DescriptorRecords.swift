import CofferBitcoin
import CofferEncoding

/// A registered descriptor.
package struct DescriptorRecord: Record {
    package let descriptorLabel: String
    /// The version of a key that it holds, as `NAME@VERSION`.
    package let key: String
    package let descriptor: BitcoinDescriptor

    package static let kind: ItemKind = .descriptor

    package init(descriptorLabel: String, key: String, descriptor: BitcoinDescriptor) {
        (self.descriptorLabel, self.key, self.descriptor) = (descriptorLabel, key, descriptor)
    }

    package static func account(label: String) -> String { "label:\(label)" }

    package var account: String { Self.account(label: descriptorLabel) }
    package var content: JSON {
        ["label": .string(descriptorLabel), "key": .string(key), "descriptor": .string(descriptor.description)]
    }
}

extension DescriptorRecord {
    package init(account: String, content: JSONFields) throws {
        self.init(
            descriptorLabel: try content.required("label").string(), key: try content.required("key").string(),
            descriptor: try content.required("descriptor").parsed(by: BitcoinDescriptor.init(parsing:)))
    }
}

/// The labels of one key's descriptors, so that signing reads those and no others.
package struct DescriptorList: Record {
    package let account: String
    package let labels: [String]

    package static let kind: ItemKind = .descriptor

    package init(account: String, labels: [String]) {
        (self.account, self.labels) = (account, labels)
    }

    package static func account(of key: Key) -> String { "key:\(Holder(key).text)" }

    package var content: JSON { ["labels": .strings(labels)] }
}

extension DescriptorList {
    package init(account: String, content: JSONFields) throws {
        self.init(account: account, labels: try content.required("labels").map { try $0.string() })
    }
}
