#include <gnutls/gnutls.h>
#include <microhttpd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#if MHD_VERSION < 0x00097500
#error "Coffer needs libmicrohttpd 0.9.75 or later."
#endif

#ifdef __linux__
#define COFFER_HTTP_POLLING MHD_USE_EPOLL
#else
#define COFFER_HTTP_POLLING 0
#endif

// A connection's buffer, which must hold a request's head. libmicrohttpd zeroes all of it after each request.
#define COFFER_HTTP_HEAD_BYTES 16384

// What Swift calls an enumeration's cases depends on attributes, which libmicrohttpd's header may or may not have.
static const enum MHD_Result coffer_http_yes = MHD_YES, coffer_http_no = MHD_NO;
static const enum MHD_ValueKind coffer_http_headers = MHD_HEADER_KIND, coffer_http_query = MHD_GET_ARGUMENT_KIND;
static const enum MHD_ResponseMemoryMode coffer_http_copy = MHD_RESPMEM_MUST_COPY;
static const enum MHD_ConnectionNotificationCode coffer_http_connected = MHD_CONNECTION_NOTIFY_STARTED;
static const enum MHD_RequestTerminationCode coffer_http_answered = MHD_REQUEST_TERMINATED_COMPLETED_OK;

/// Has large blocks given back to the system when they are freed. Left to itself, glibc raises that threshold to the
/// largest block so far, and each thread then keeps the memory of the longest body that it ever parsed.
static inline void coffer_return_large_blocks(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
#endif
}

// Swift imports no variadic functions, and libmicrohttpd is set up and questioned through them.

/// Starts a daemon that has no thread and no listening socket of its own. With no `key` it speaks plain HTTP.
static inline struct MHD_Daemon *coffer_http_start(
    unsigned connection_limit, const char *key, const char *certificates, const char *trust,
    const char *priorities, void *context, MHD_NotifyConnectionCallback on_connection,
    void *(*on_request_line)(void *context, const char *target, struct MHD_Connection *connection),
    MHD_AccessHandlerCallback on_request, MHD_RequestCompletedCallback on_completion) {
    struct MHD_OptionItem tls[] = {
        {key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)certificates},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)priorities},
        {trust ? MHD_OPTION_HTTPS_MEM_TRUST : MHD_OPTION_END, 0, (void *)trust},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(
        COFFER_HTTP_POLLING | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | (key ? MHD_USE_TLS : 0), 0, NULL,
        NULL, on_request, context, MHD_OPTION_CONNECTION_LIMIT, connection_limit,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)COFFER_HTTP_HEAD_BYTES,
        MHD_OPTION_STRICT_FOR_CLIENT, 1, MHD_OPTION_NOTIFY_CONNECTION, on_connection, context,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, context, MHD_OPTION_NOTIFY_COMPLETED, on_completion, context,
        MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
}

static inline int coffer_http_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

static inline const struct sockaddr *coffer_http_peer(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    return info ? info->client_addr : NULL;
}

static inline gnutls_session_t coffer_http_tls_session(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    return info ? info->tls_session : NULL;
}

/// A descriptor that is readable when the daemon has work, or -1 where the system has none.
static inline int coffer_http_events(struct MHD_Daemon *daemon) {
    const union MHD_DaemonInfo *info = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD);
    return info ? info->epoll_fd : -1;
}

/// Whether the peer's chain leads to a trusted root, is in date, and is not meant for other uses than a client's.
static inline int coffer_tls_verifies_client(gnutls_session_t session) {
    gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID, (unsigned char *)"1.3.6.1.5.5.7.3.2", 0};
    unsigned status;
    return gnutls_certificate_verify_peers(session, &purpose, 1, &status) == 0 && status == 0;
}
