internal import CConsole
import CofferHTTP

/// The console's page, with the files of `Sources/Console` as the compiler built them in.
enum ConsoleFiles {
    /// The page runs only its own files, talks only to this service, and cannot be framed. Trusted types make the browser
    /// throw if a script ever hands it text as markup.
    private static let headers: KeyValuePairs<String, String> = [
        "Content-Security-Policy": """
        default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
        base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
        trusted-types 'none'
        """,
        "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache",
    ]

    private static let types: [Substring?: String] = [
        "html": "text/html; charset=utf-8", "css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8",
        "svg": "image/svg+xml",
    ]

    private static let files: [String: Response] = Dictionary(
        uniqueKeysWithValues: UnsafeBufferPointer(start: coffer_console_files, count: coffer_console_file_count).map {
            let name = String(cString: $0.name)
            let body = Array(UnsafeBufferPointer(start: $0.bytes, count: $0.count))
            let response = Response(type: types[name.split(separator: ".").last], body: body)
            return (name, headers.reduce(response) { $0.adding($1.key, $1.value) })
        })

    static func response(named name: String) -> Response { files[name] ?? Route.miss(among: []) }
}
