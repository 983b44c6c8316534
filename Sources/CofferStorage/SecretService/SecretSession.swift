#if SecretService
    internal import CSecretService
    import CofferEncoding

    /// An encrypted session with one run of the keyring's daemon, for one thread of the process at a time.
    ///
    /// libsecret is used only to agree on the session's key and to encrypt with it. Its calls for items either report a
    /// locked item as missing, or show a prompt and wait for it with no timeout.
    final class SecretSession {
        private static let timeoutMilliseconds: Int32 = 25_000
        /// The context in which GLib queues signals from the bus and the daemon. Coffer ignores them, but drains the
        /// queue so that it does not grow.
        nonisolated(unsafe) private static let events: OpaquePointer = g_main_context_new()

        private let service: UnsafeMutablePointer<SecretService>
        /// The daemon's unique name on the bus. Calls go to this name, so that a restarted daemon never gets a secret
        /// that it cannot decrypt.
        private let daemon: String

        init() throws {
            Self.drainEvents()
            g_main_context_push_thread_default(Self.events)
            defer { g_main_context_pop_thread_default(Self.events) }
            let bus = try Self.connectToBus()
            defer { g_object_unref(UnsafeMutableRawPointer(bus)) }
            var error: UnsafeMutablePointer<GError>?
            let type = secret_service_get_type()
            guard let service = secret_service_open_sync(type, nil, SECRET_SERVICE_OPEN_SESSION, nil, &error) else {
                throw Self.failure(error)
            }
            Self.drainEvents()  // A daemon that the bus has just started is announced by a signal.
            let owner = g_dbus_proxy_get_name_owner(coffer_secret_proxy(service))
            defer { g_free(owner) }
            self.service = service
            self.daemon = owner.map { String(cString: $0) } ?? "org.freedesktop.secrets"
        }

        deinit {
            g_object_unref(service)
        }

        /// The session's object path, which the daemon needs in order to encrypt a secret for it.
        var path: Variant { .path(String(cString: secret_service_get_session_dbus_path(service))) }

        /// Calls a method, and returns the members of a reply that has the signature `reply`.
        func call(_ interface: String, _ method: String, on object: String, _ arguments: [Variant], reply: String)
            throws
            -> [Variant]
        {
            Self.drainEvents()
            let bus = g_dbus_proxy_get_connection(coffer_secret_proxy(service))
            let message = Variant.tuple(arguments)
            var error: UnsafeMutablePointer<GError>?
            let result = reply.withCString { signature in
                withExtendedLifetime(message) {
                    g_dbus_connection_call_sync(
                        bus, daemon, object, "org.freedesktop.\(interface)", method, message.pointer,
                        coffer_variant_type(signature), G_DBUS_CALL_FLAGS_NO_AUTO_START, Self.timeoutMilliseconds, nil,
                        &error)
                }
            }
            guard let result else { throw Self.failure(error) }
            return Variant(result).members
        }

        func encrypt(_ data: [UInt8]) throws -> Variant {
            let value = secret_value_new(data.map(CChar.init(truncatingIfNeeded:)) + [0], data.count, "text/plain")
            defer { secret_value_unref(UnsafeMutableRawPointer(value)) }
            guard let secret = secret_service_encode_dbus_secret(service, value) else { throw Self.garbled }
            return Variant(secret)
        }

        func decrypt(_ secret: Variant) throws -> [UInt8] {
            let decoded = withExtendedLifetime(secret) { secret_service_decode_dbus_secret(service, secret.pointer) }
            guard let value = decoded else { throw Self.garbled }
            defer { secret_value_unref(UnsafeMutableRawPointer(value)) }
            var count: gsize = 0
            let start = secret_value_get(value, &count)
            return Array(UnsafeRawBufferPointer(start: start, count: Int(count)))
        }

        /// The process's one connection to the session bus, which libsecret will use too.
        private static func connectToBus(replacingClosed: Bool = true) throws -> OpaquePointer {
            var error: UnsafeMutablePointer<GError>?
            guard let bus = g_bus_get_sync(G_BUS_TYPE_SESSION, nil, &error) else { throw failure(error) }
            // GLib's default is to end the process when the bus goes away.
            g_dbus_connection_set_exit_on_close(bus, 0)
            guard replacingClosed, g_dbus_connection_is_closed(bus) != 0 else { return bus }
            // GLib hands out a closed connection until its last reference is gone, or it is disposed of.
            g_object_run_dispose(UnsafeMutablePointer(bus))
            g_object_unref(UnsafeMutableRawPointer(bus))
            return try connectToBus(replacingClosed: false)
        }

        private static func drainEvents() {
            while g_main_context_iteration(events, 0) != 0 {}
        }

        private static var garbled: CofferError {
            CofferError(.failed, "the encrypted session with the keyring failed", hint: "try again")
        }

        private static func failure(_ error: UnsafeMutablePointer<GError>?) -> CofferError {
            guard let error else { return garbled }
            defer { g_error_free(error) }
            let name = g_dbus_error_get_remote_error(error)
            defer { g_free(name) }
            if name.map({ String(cString: $0) }) == "org.freedesktop.Secret.Error.IsLocked" { return .lockedKeyring }
            g_dbus_error_strip_remote_error(error)
            return CofferError(
                .failed, "cannot use the Secret Service: \(String(cString: error.pointee.message).printable)",
                hint: "start a keyring daemon such as gnome-keyring, and check DBUS_SESSION_BUS_ADDRESS")
        }
    }

    extension CofferError {
        static var lockedKeyring: CofferError {
            CofferError.away("the keyring is locked", advice: "unlock it, then try again; Coffer shows no prompt")
        }
    }
#endif
