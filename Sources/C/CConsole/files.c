// Builds the console's files into the binary. A new file needs a line in each half, which a test checks.
#include "CConsole.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char api_js[] = {
#embed "../../Console/api.js"
};
static const unsigned char approvals_js[] = {
#embed "../../Console/approvals.js"
};
static const unsigned char base_css[] = {
#embed "../../Console/base.css"
};
static const unsigned char chart_js[] = {
#embed "../../Console/chart.js"
};
static const unsigned char dom_js[] = {
#embed "../../Console/dom.js"
};
static const unsigned char frame_js[] = {
#embed "../../Console/frame.js"
};
static const unsigned char icon_svg[] = {
#embed "../../Console/icon.svg"
};
static const unsigned char index_html[] = {
#embed "../../Console/index.html"
};
static const unsigned char journal_js[] = {
#embed "../../Console/journal.js"
};
static const unsigned char main_js[] = {
#embed "../../Console/main.js"
};
static const unsigned char overview_js[] = {
#embed "../../Console/overview.js"
};
static const unsigned char parts_js[] = {
#embed "../../Console/parts.js"
};
static const unsigned char passkey_js[] = {
#embed "../../Console/passkey.js"
};
static const unsigned char policy_js[] = {
#embed "../../Console/policy.js"
};
static const unsigned char request_js[] = {
#embed "../../Console/request.js"
};
static const unsigned char sign_in_js[] = {
#embed "../../Console/sign-in.js"
};
static const unsigned char views_css[] = {
#embed "../../Console/views.css"
};
static const unsigned char words_js[] = {
#embed "../../Console/words.js"
};

static const struct coffer_console_file files[] = {
    {"api.js", api_js, sizeof api_js},
    {"approvals.js", approvals_js, sizeof approvals_js},
    {"base.css", base_css, sizeof base_css},
    {"chart.js", chart_js, sizeof chart_js},
    {"dom.js", dom_js, sizeof dom_js},
    {"frame.js", frame_js, sizeof frame_js},
    {"icon.svg", icon_svg, sizeof icon_svg},
    {"index.html", index_html, sizeof index_html},
    {"journal.js", journal_js, sizeof journal_js},
    {"main.js", main_js, sizeof main_js},
    {"overview.js", overview_js, sizeof overview_js},
    {"parts.js", parts_js, sizeof parts_js},
    {"passkey.js", passkey_js, sizeof passkey_js},
    {"policy.js", policy_js, sizeof policy_js},
    {"request.js", request_js, sizeof request_js},
    {"sign-in.js", sign_in_js, sizeof sign_in_js},
    {"views.css", views_css, sizeof views_css},
    {"words.js", words_js, sizeof words_js},
};

const struct coffer_console_file *const coffer_console_files = files;
const ptrdiff_t coffer_console_file_count = sizeof files / sizeof files[0];
