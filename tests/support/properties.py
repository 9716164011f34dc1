"""What must hold for any text. The tests try a few seeds, and `make fuzz` many."""

from contextlib import suppress

from intentlang_ls.commands.fix import fix_until_settled
from intentlang_ls.common.errors import UserError
from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.formatter import format_document
from intentlang_ls.syntax.tree import NEWLINE
from tests.support.damage import random_edit, range_of
from tests.support.texts import findings, load


def tree(document):
    return [
        (chunk.text, repr(chunk.nodes), chunk.errors, document.first_line(chunk))
        for chunk in document.chunks
    ]


def edits_equal_a_fresh_start(random, texts, edits):
    sources, files = load(texts)
    texts = dict(texts)
    for _ in range(edits):
        name = random.choice(list(texts))
        text = texts[name]
        start, end, new = random_edit(random, text)
        sources.project.edit(files[name], range_of(text, start, end), new)
        texts[name] = text[:start] + new + text[end:]
        if random.random() < 0.7:
            fresh_sources, fresh = load(texts)
            assert files[name].document.text == texts[name]
            assert tree(files[name].document) == tree(fresh[name].document)
            assert findings(sources, files) == findings(fresh_sources, fresh)


def words(document):
    tokens = [t.text for chunk in document.chunks for t in chunk.tokens if t.kind != NEWLINE]
    return tokens, [each.text.rstrip() for chunk in document.chunks for each in chunk.comments()]


def formatting_changes_only_space(text):
    """Returns whether the text could be formatted at all."""
    document = Document(text)
    with suppress(UserError):
        formatted = format_document(document)
        reparsed = Document(formatted)
        assert not any(chunk.errors for chunk in reparsed.chunks)
        assert words(reparsed) == words(document)
        assert format_document(reparsed) == formatted
        return True
    assert "syntax-error" in [each[1] for each in findings(*load({"main.ias": text}))]
    return False


def fixes_converge(texts, *, unsafe):
    sources, files = load(texts)
    was_readable = not any(file.chunks_with_errors for file in files.values())
    fix_until_settled(sources, list(files.values()), unsafe=unsafe)
    assert fix_until_settled(sources, list(files.values()), unsafe=unsafe).applied == 0
    if was_readable:
        assert not any(file.chunks_with_errors for file in files.values())
