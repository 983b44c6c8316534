#include <curl/curl.h>

// Swift imports no variadic functions, and libcurl is set up and questioned through them.

/// Lets a request go out while `*tries` is above zero.
static inline int coffer_curl_count_try(void *tries, char *remote, char *local, int remote_port, int local_port) {
    return (*(int *)tries)-- > 0 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

/// Posts `body` to `url` and nowhere else: no redirect is followed, and no proxy is taken from the environment.
/// libcurl sends a request again if a reused connection dies before any answer, but no more often than `tries` in all.
static inline CURLcode coffer_curl_post(
    CURL *handle, const char *url, struct curl_slist *headers, const void *body, size_t count, long milliseconds,
    int tries, curl_write_callback receive, void *context) {
    CURLcode code = curl_easy_setopt(handle, CURLOPT_URL, url);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (!code) code = curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 0L);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, milliseconds);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)count);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_WRITEDATA, context);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, coffer_curl_count_try);
    if (!code) code = curl_easy_setopt(handle, CURLOPT_PREREQDATA, &tries);
    return code ? code : curl_easy_perform(handle);
}

/// A fact about the last transfer whose type is `long`, or -1.
static inline long coffer_curl_number(CURL *handle, CURLINFO name) {
    long value;
    return curl_easy_getinfo(handle, name, &value) ? -1 : value;
}

/// Sets an option whose value is text, which libcurl copies.
static inline CURLcode coffer_curl_set_text(CURL *handle, CURLoption name, const char *text) {
    return curl_easy_setopt(handle, name, text);
}
