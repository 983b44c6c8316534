"""Debian's Chromium, in which each person has a profile and a virtual authenticator of their own."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

from support.devices import require_programs

PHONE = {"width": 360, "height": 740}


@contextlib.contextmanager
def chromium():
    require_programs("chromium-headless-shell")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        yield browser
        browser.close()


class Visitor:
    """One person's tab. `faults` gathers what the page throws, and what its content security policy stops."""

    def __init__(self, browser, origin, **options):
        self.origin, self.faults = origin, []
        self.page = browser.new_context(**options).new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda line: "Security Policy" in line.text and self.faults.append(line.text))
        self.devtools = self.page.context.new_cdp_session(self.page)
        self.devtools.send("WebAuthn.enable")
        device = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True}
        device |= {"hasUserVerification": True, "isUserVerified": True}
        self.authenticator = self.devtools.send("WebAuthn.addVirtualAuthenticator", {"options": device})
        self.main = self.page.get_by_role("main")

    def signatures(self):
        """How many times the authenticator has signed."""
        return sum(each["signCount"] for each in self.webauthn("getCredentials")["credentials"])

    def webauthn(self, command, **parameters):
        return self.devtools.send(f"WebAuthn.{command}", self.authenticator | parameters)

    def open(self, view=""):
        self.page.goto(f"{self.origin}/console#/{view}")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def sees(self, *texts, within=None):
        for text in texts:
            expect(within or self.main).to_contain_text(text)

    def enrol(self, link):
        self.page.goto(link)
        self.button("Create a passkey").click()
        self.sees("Overview")
        return self

    def use_token(self, token):
        self.open().page.get_by_text("Use a token instead").click()
        self.page.get_by_label("Your token").fill(token)
        self.page.keyboard.press("Enter")
        self.sees("Overview")
        return self

    def tab_to(self, name):
        """Moves the focus, by the keyboard, to the first control whose text has `name` in it."""
        for _ in range(40):
            self.page.keyboard.press("Tab")
            if self.page.locator(":is(a, button, summary):focus", has_text=name).count():
                return
        raise AssertionError(f"the keyboard does not reach {name!r}")

    def overflows(self):
        return self.page.evaluate("() => document.documentElement.scrollWidth > innerWidth")
