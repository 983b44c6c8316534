#if SecretService
    internal import CSecretService

    /// A value in a D-Bus message. Each accessor returns nil or an empty array if the value has another type.
    final class Variant {
        let pointer: OpaquePointer

        /// Takes over a reference, whether GLib calls it floating or full.
        init(_ pointer: OpaquePointer) {
            self.pointer = g_variant_take_ref(pointer)
        }

        deinit {
            g_variant_unref(pointer)
        }

        static func string(_ text: String) -> Variant { Variant(g_variant_new_string(text)) }
        /// `path` must be an object path, as all are that come from the daemon.
        static func path(_ path: String) -> Variant { Variant(g_variant_new_object_path(path)) }
        static func bool(_ value: Bool) -> Variant { Variant(g_variant_new_boolean(value ? 1 : 0)) }

        static func tuple(_ members: [Variant]) -> Variant {
            withExtendedLifetime(members) { Variant(g_variant_new_tuple(members.map(\.pointer), gsize(members.count))) }
        }

        /// The entries' values must be of one type, and there must be at least one.
        static func dictionary(_ entries: [String: Variant]) -> Variant {
            withExtendedLifetime(entries) {
                let members = entries.map { g_variant_new_dict_entry(g_variant_new_string($0), $1.pointer) }
                return Variant(g_variant_new_array(nil, members, gsize(members.count)))
            }
        }

        /// The value wrapped in a D-Bus variant (`v`), which can hold any type.
        var boxed: Variant { Variant(g_variant_new_variant(pointer)) }

        var members: [Variant] {
            guard g_variant_is_container(pointer) != 0 else { return [] }
            return (0..<g_variant_n_children(pointer)).map { Variant(g_variant_get_child_value(pointer, $0)) }
        }

        var string: String? {
            signature == "s" || signature == "o" ? String(cString: g_variant_get_string(pointer, nil)) : nil
        }

        var bool: Bool? { signature == "b" ? g_variant_get_boolean(pointer) != 0 : nil }

        /// A dictionary's value for `key`, unwrapped if it is in a D-Bus variant.
        subscript(key: String) -> Variant? {
            signature.hasPrefix("a{s") ? g_variant_lookup_value(pointer, key, nil).map(Variant.init) : nil
        }

        private var signature: String { String(cString: g_variant_get_type_string(pointer)) }
    }
#endif
