#include <curl/curl.h>

// Swift imports no variadic functions, and libcurl is set up and questioned through them.

/// Posts `body` to `url` and nowhere else: no redirect is followed, and no proxy is taken from the environment.
static inline CURLcode coffer_curl_post(
    CURL *handle, const char *url, struct curl_slist *headers, const void *body, size_t count, long milliseconds,
    curl_write_callback receive, void *context) {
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
