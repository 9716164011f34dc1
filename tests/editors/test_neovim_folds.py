import json
import subprocess

from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.parts import FoldedSection, ItemList, ListItem, Sentence
from tests.editors import installation
from tests.support.texts import ROOT

SHOW = """
local window = require('intentlang.window')
window.open(print)
window.show(require('intentlang.parts').lines(vim.json.decode(vim.env.PARTS), print))
for number, text in ipairs(vim.fn.getline(1, '$')) do
  io.write(vim.fn.foldclosed(number), ' ', text, '|')
end
"""


def test_a_folded_section_is_a_closed_fold(tmp_path, monkeypatch):
    items = ItemList([ListItem("one", details=[ListItem("why")])])
    parts = [FoldedSection("More", [items], "--verbose"), Sentence("End")]
    monkeypatch.setenv("PARTS", json.dumps(to_json(parts)))
    (tmp_path / "show.lua").write_text(SHOW)
    bare = ["--headless", "-u", "NONE", "-i", "NONE", "-n", "--cmd", f"set rtp+={ROOT / 'nvim'}"]
    command = [installation.neovim(), *bare, "-l", tmp_path / "show.lua"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.stdout == "1 More|1 one|1     why|-1 |-1 End|", done.stderr
