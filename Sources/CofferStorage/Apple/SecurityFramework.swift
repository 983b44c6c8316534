#if canImport(Security)
    import Foundation
    import Security

    /// Keychain Services itself. This file is type-checked by `make check-apple`, and has never been run.
    struct SecurityFramework: SecItemFunctions {
        func add(_ attributes: SecItemQuery) -> Int32 { SecItemAdd(dictionary(attributes), nil) }

        func copyMatching(_ query: SecItemQuery) -> (status: Int32, found: [SecItemQuery]) {
            var result: CFTypeRef?
            let status = SecItemCopyMatching(dictionary(query), &result)
            // The result is an array only if the query asks for more than one item.
            let items = (result as? [[String: Any]]) ?? (result as? [String: Any]).map { [$0] } ?? []
            return (status, items.map(attributes))
        }

        func update(_ query: SecItemQuery, with attributes: SecItemQuery) -> Int32 {
            SecItemUpdate(dictionary(query), dictionary(attributes))
        }

        func delete(_ query: SecItemQuery) -> Int32 { SecItemDelete(dictionary(query)) }

        private func dictionary(_ query: SecItemQuery) -> CFDictionary {
            var dictionary: [String: Any] = [:]
            for (key, value) in query { dictionary[constant(key) as String] = object(value) }
            return dictionary as CFDictionary
        }

        private func attributes(_ item: [String: Any]) -> SecItemQuery {
            var attributes: SecItemQuery = [:]
            for key in [SecItemKey.attrService, .attrAccount, .attrLabel] {
                attributes[key] = (item[constant(key) as String] as? String).map(SecItemValue.text)
            }
            attributes[.valueData] = (item[kSecValueData as String] as? Data).map { .data(Array($0)) }
            return attributes
        }

        private func constant(_ key: SecItemKey) -> CFString {
            switch key {
            case .class: kSecClass
            case .attrService: kSecAttrService
            case .attrAccount: kSecAttrAccount
            case .attrLabel: kSecAttrLabel
            case .attrAccessible: kSecAttrAccessible
            case .attrSynchronizable: kSecAttrSynchronizable
            case .valueData: kSecValueData
            case .useDataProtectionKeychain: kSecUseDataProtectionKeychain
            case .matchLimit: kSecMatchLimit
            case .returnAttributes: kSecReturnAttributes
            case .returnData: kSecReturnData
            }
        }

        private func object(_ value: SecItemValue) -> Any {
            switch value {
            case .text(let text): return text
            case .data(let bytes): return Data(bytes)
            case .flag(let flag): return flag
            case .classGenericPassword: return kSecClassGenericPassword as String
            case .attrAccessibleWhenUnlockedThisDeviceOnly:
                return kSecAttrAccessibleWhenUnlockedThisDeviceOnly as String
            case .matchLimitAll: return kSecMatchLimitAll as String
            }
        }
    }
#endif
