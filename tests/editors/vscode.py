"""Real VS Code, as code-server on loopback, with the built extension."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import quote, urlencode

from playwright.sync_api import expect, sync_playwright

from tests.editors import installation

PATIENCE_S = int(os.environ.get("TEST_PATIENCE_S", 90))
_RETRY_S = 10
_OFFLINE = [
    *(
        f"--disable-{each}"
        for each in ("background-networking", "component-update", "sync", "quic")
    ),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_QUIET = ["telemetry", "update-check", "getting-started-override", "proxy"]
_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    # An editor or the panel may take the focus late, while a test types a command.
    "workbench.quickOpen.closeOnFocusLost": False,
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
}


def eventually(holds, failure="it never happened"):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := holds()):
        assert time.monotonic() < deadline, failure
        time.sleep(0.1)
    return result


@contextmanager
def running_vscode(home, *other_extensions):
    command, chromium = installation.code_server(), installation.browser()
    command += ["--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions"]
    folders = {f"XDG_{each}_HOME": str(home) for each in ("DATA", "CONFIG", "CACHE", "STATE")}
    environment = os.environ | folders | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    with (home / "log").open("w") as log:
        options = {"env": environment, "stdout": log, "stderr": log}
        installs = [
            f"--install-extension={each}" for each in (installation.VSIX, *other_extensions)
        ]
        subprocess.run([*command, *installs], check=True, **options)
        command += ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
        command += [f"--disable-{each}" for each in _QUIET]
        server = subprocess.Popen(command, start_new_session=True, **options)
    try:
        listening = re.compile(r"listening on http://(127\.0\.0\.1:\d+)")
        address = eventually(lambda: listening.search((home / "log").read_text()))[1]
        expect.set_options(timeout=PATIENCE_S * 1000)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)
            yield VSCode(browser, address, home)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class VSCode:
    def __init__(self, browser, address, home):
        self._browser, self._address, self._home = browser, address, home

    def _configure(self, settings):
        path = self._home / "data" / "User" / "settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(_SETTINGS | settings))

    @contextmanager
    def window(self, file, settings=None, *, has_folder=True, workspace_file=None, **display):
        self._configure(settings or {})
        display = {"viewport": {"width": 1440, "height": 1000}} | display
        with self._browser.new_context(**display) as context:
            page = context.new_page()
            page.set_default_timeout(PATIENCE_S * 1000)
            opening = [["openFile", f"vscode-remote://{self._address}{quote(str(file))}"]]
            place = {"folder": file.parent} if has_folder else {"ew": "true"}
            if workspace_file:
                place = {"workspace": workspace_file}
            query = urlencode(place | {"payload": json.dumps(opening)}, quote_via=quote)
            page.goto(f"http://{self._address}/?{query}")
            window = Window(page)
            window.editor.click(position={"x": 400, "y": 10})
            try:
                yield window
            finally:
                page.screenshot(path=file.parent / "last-seen.png")
            # Without this the extension host would wait hours for the page to come back.
            page.goto("about:blank")


class Window:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.editor = page.locator(".editor-instance .monaco-editor").first
        self.lines = self.editor.locator(".view-lines").first
        self.panel = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")
        self.notices = page.locator(".notification-list-item")

    def _offer(self, bring_up, top_entry, wanted):
        """Brings up a list until its top entry is `wanted`.

        A list lacks what an extension adds after it has opened.
        """

        def is_offered():
            bring_up()
            try:
                expect(top_entry).to_contain_text(wanted, timeout=_RETRY_S * 1000)
            except AssertionError:
                self.keys.press("Escape")
                return False
            return True

        eventually(is_offered, f"{wanted!r} was never offered")

    def quick(self, text, wanted):
        """Types into the quick-open box, and accepts once the top entry is `wanted`."""
        box = self.page.locator(".quick-input-box input")

        def bring_up():
            self.page.locator(".command-center-center").click()
            # A pointer that rests there soon brings up a tooltip over what the test looks at.
            self.page.mouse.move(0, 0)
            box.fill(text)

        self._offer(bring_up, self.page.locator(".quick-input-list .focused:visible").first, wanted)
        box.press("Enter")

    def choose(self, title, first, *others):
        """Runs a command that asks for choices, and makes each by typing it."""
        box = self.page.locator(".quick-input-box input")
        top_entry = self.page.locator(".quick-input-list .focused:visible").first

        def type_in(choice):
            # The box is reused, and its next question starts by emptying it.
            expect(box).to_have_value("")
            box.fill(choice)

        def bring_up():
            self.command(title)
            type_in(first)

        self._offer(bring_up, top_entry, first)
        box.press("Enter")
        for choice in others:
            type_in(choice)
            expect(top_entry).to_contain_text(choice)
            box.press("Enter")

    def quick_fix(self, title):
        top_entry = self.page.locator(".action-widget .monaco-list-row.focused")
        self._offer(lambda: self.keys.press("Control+."), top_entry, title)
        self.keys.press("Enter")

    def reload(self):
        with self.page.expect_navigation():
            self.command("Developer: Reload Window")

    def expect_notice(self, text):
        """Other notices may be on show too."""
        expect(self.notices.filter(has_text=text).first).to_be_visible()

    def run_all_tests(self, tally):
        """A run that is under way shows a tally too, beside a spinner."""
        self.page.get_by_role("button", name=re.compile("^Run Tests")).first.click()
        ended = self.page.locator(".test-explorer .result-summary:not(:has(.codicon-loading))")
        expect(ended).to_contain_text(tally)

    def command(self, title):
        self.quick(f">{title}", title)

    def open(self, name):
        self.quick(name, name)
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(
            name
        )

    def go_to(self, line, column=1):
        self.editor.click(position={"x": 20, "y": 200})
        self.quick(f":{line}:{column}", str(line))
        self.expect_cursor(line, column)

    def expect_cursor(self, line, column):
        """Waits for the focus too, so that the next key goes to that place."""
        status = self.page.locator('[id="status.editor.selection"]')
        expect(status).to_contain_text(re.compile(rf"Ln {line}, Col {column}\b"))
        expect(self.page.locator(".editor-instance .monaco-editor.focused").first).to_be_visible()

    def overtype(self, line, column, text):
        """Replaces the rest of a line."""
        self.go_to(line, column)
        self.keys.press("Shift+End")
        self.keys.insert_text(text)

    def dry_run(self, line):
        self.go_to(line)
        self.command("IntentLang: Dry Run")

    def rename_file(self, old, new):
        """Renames a file that others name, and accepts the changes to those."""
        self.editor.click(position={"x": 20, "y": 200})
        explorer = self.page.locator(".explorer-folders-view")
        explorer.get_by_role("treeitem", name=old).click()
        self.keys.press("F2")
        explorer.locator("input").fill(new)
        self.keys.press("Enter")
        self.page.get_by_role("dialog").get_by_role("button", name="OK").click()

    def expect_verdict(self, text):
        expect(self.panel.locator("#verdict")).to_contain_text(text)
