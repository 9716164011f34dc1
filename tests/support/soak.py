"""Random edits, opens and closes through the real server."""

import json
import subprocess
import sys

from tests.support.damage import random_edit, range_of


def soak(rpc, folder, random, steps, observe=lambda step: None):
    """Returns what the server has published at the end, and what a fresh `check` finds."""
    rpc.initialize(folder, capabilities={"general": {"positionEncodings": ["utf-32"]}})
    paths, buffers = sorted(folder.glob("*.ias")), {}
    for step in range(steps):
        path = random.choice(paths)
        if path not in buffers:
            buffers[path] = path.read_text()
            rpc.open(path.as_uri(), buffers[path])
        elif random.random() < 0.05:
            del buffers[path]
            rpc.close(path.as_uri())
        else:
            text = buffers[path]
            start, end, new = random_edit(random, text)
            rpc.edit(path.as_uri(), *range_of(text, start, end), new)
            buffers[path] = text[:start] + new + text[end:]
        if step % 3 == 0 and path in buffers:
            rpc.published(path.as_uri())
        observe(step)
    rpc.request("workspace/diagnostic", {"previousResultIds": []})  # answered once all is published
    live = [
        (
            path.name,
            each["range"]["start"]["line"] + 1,
            each["range"]["start"]["character"] + 1,
            each["message"],
        )
        for path in paths
        for each in rpc.diagnostics.get(path.as_uri(), ())
    ]
    for path, text in buffers.items():
        path.write_bytes(text.encode())
    command = [sys.executable, "-m", "intentlang_ls", "check", "--output-format", "json"]
    found = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    return live, [(each["path"], each["line"], each["column"], each["message"]) for each in found]
