"""Takes the pictures for the docs from real VS Code: `make screenshots`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests.editors.vscode import running_vscode
from tests.support.texts import EXAMPLE, ROOT

OUT = ROOT / "dist" / "screenshots"
THEMES = {"dark": "Dark Modern", "light": "Light Modern", "contrast": "Default High Contrast"}
# By name: the line of the agent or pipeline, the standard case, and what to change in the form.
SCENES = {
    "fallback": (11, "provider anthropic down", {}),
    "retry": (21, "one transient error", {"Times": "2"}),
    "pipeline": (49, "provider anthropic down", {"Times": "2"}),
    "runs": (49, "provider anthropic down", {"Chance": "0.3", "Runs": "2000"}),
    "guarded": (21, "a bad key", {"Error": "prompt_too_long", "Times": "2", "Runtime": "guarded"}),
}


def shoot(window, theme):
    window.command("View: Toggle Primary Side Bar Visibility")
    for name, (line, case, changes) in SCENES.items():
        window.dry_run(line)
        window.page.wait_for_timeout(1000)
        window.panel.get_by_role("button", name=case).click()
        for label, value in changes.items():
            field = window.panel.locator(f'label:has(> span:text-is("{label}")) > :last-child')
            (field.select_option if label in ("Error", "Runtime") else field.fill)(value)
        window.editor.click(position={"x": 600, "y": 5})
        window.page.wait_for_timeout(1500)
        expect(window.panel.locator("main")).to_have_attribute("aria-busy", "false")
        window.page.screenshot(path=OUT / f"{name}-{theme}.png")


if __name__ == "__main__":
    with TemporaryDirectory() as home, running_vscode(Path(home)) as vscode:
        folder = shutil.copytree(EXAMPLE, Path(home) / "support")
        for theme, title in THEMES.items():
            with vscode.window(folder / "main.ias", {"workbench.colorTheme": title}) as window:
                shoot(window, theme)
