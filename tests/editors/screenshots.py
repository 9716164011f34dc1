"""Takes the pictures for the docs from real VS Code: `make screenshots`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import expect

from tests.editors.vscode import running_vscode
from tests.support.texts import EXAMPLE, ROOT

OUT = ROOT / "dist" / "screenshots"
THEMES = {"dark": "Dark Modern", "light": "Light Modern", "contrast": "Default High Contrast"}
WIDE, NARROW = {"width": 1440, "height": 1000}, {"width": 740, "height": 1700}


class Scene(NamedTuple):
    """The line of an agent or pipeline, a standard case, and what to change in the form."""

    line: int
    case: str
    changes: dict[str, str]
    is_forecast: bool = False


STORM = {"Traffic": "4/s,5m", "From": "1m", "Until": "2m", "Stop-gap agents": "standby, autoreply"}
SCENES = {
    "fallback": Scene(11, "provider anthropic down", {}),
    "storm": Scene(11, "skill find-invoice down", STORM, is_forecast=True),
}


def press(window, name):
    window.panel.get_by_role("button", name=name).first.click()


def set_up(window, scene):
    window.dry_run(scene.line)
    settle(window)
    press(window, scene.case)
    if scene.is_forecast:
        press(window, "Forecast")
    press(window, "More options")
    for label, value in scene.changes.items():
        window.panel.locator(f'label:has(> span:text-is("{label}")) > input').fill(value)
    press(window, "Fewer options")


def settle(window):
    window.page.wait_for_timeout(1500)
    expect(window.panel.locator("main")).to_have_attribute("aria-busy", "false")


def shoot(window, name):
    for suffix, size in ("-narrow", NARROW), ("", WIDE):
        window.page.set_viewport_size(size)
        settle(window)
        window.page.screenshot(path=OUT / f"{name}{suffix}.png")


def tour(window, theme):
    window.command("View: Toggle Primary Side Bar Visibility")
    for name, scene in SCENES.items():
        set_up(window, scene)
        window.go_to(scene.line)
        shoot(window, f"{name}-{theme}")
    press(window, "Show a degraded run")
    shoot(window, f"request-{theme}")


if __name__ == "__main__":
    with TemporaryDirectory() as home, running_vscode(Path(home)) as vscode:
        folder = shutil.copytree(EXAMPLE, Path(home) / "support")
        for theme, title in THEMES.items():
            settings = {"workbench.colorTheme": title}
            with vscode.window(folder / "main.ias", settings, viewport=WIDE) as window:
                tour(window, theme)
