import re
from random import Random

import pytest
from lark import Lark
from lark.exceptions import LarkError

from intentlang_ls.syntax.document import Document, Position, Range
from intentlang_ls.syntax.table import GRAMMAR, KEYWORDS
from tests.support.damage import damaged, random_edit, range_of
from tests.support.properties import edits_equal_a_fresh_start
from tests.support.texts import HEADER, HELPDESK, agent, findings, load, sample_texts

SAMPLES = sample_texts()
VALID = [text for text in SAMPLES if not any(chunk.errors for chunk in Document(text).chunks)]


def errors(text):
    document = Document(text)
    return [
        (document.position(chunk, error.start).line, error.message)
        for chunk in document.chunks
        for error in chunk.errors
    ]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_edits_give_the_tree_and_findings_of_a_fresh_start(seed, monkeypatch):
    random = Random(seed)
    if seed % 3 == 0:  # so that short samples also have chunks that look far ahead
        monkeypatch.setattr("intentlang_ls.syntax.document._NEAR", 2)
    texts = {"main.ias": random.choice(SAMPLES), "other.ias": random.choice(SAMPLES)}
    if seed % 2:
        texts["main.ias"] += '\nimport "./other.ias"\n'
    edits_equal_a_fresh_start(random, texts, edits=15)


@pytest.mark.parametrize("seed", range(40))
def test_untouched_declarations_are_the_same_objects_after_an_edit(seed):
    random, text = Random(seed), HELPDESK.read_text()
    document = Document(text)
    start, end, new = random_edit(random, text)
    edited = range_of(text, start, end)
    touched = document.chunks_in(edited)
    at = [document.chunks.index(each) for each in (touched[0], touched[-1])]
    far = document.chunks[: max(at[0] - 1, 0)] + document.chunks[at[1] + 2 :]
    document.edit(edited, new)
    assert far
    assert all(any(each is chunk for chunk in document.chunks) for each in far)


def test_accepts_what_lark_accepts():
    lark, random, agreed = Lark(GRAMMAR.read_text(), parser="lalr"), Random(1), 0
    for text in [*VALID, *(damaged(random, random.choice(VALID), 1) for _ in range(300))]:
        try:
            lark.parse(text)
        except LarkError:
            continue
        agreed += 1
        # lark's contextual lexer reads `modelfoo` as two words; with both apart, so do we.
        assert not errors(text) or not errors(
            " ".join(lark.parse_interactive(text).exhaust_lexer())
        )
    assert agreed > len(VALID) + 50


def test_rejects_what_lark_rejects():
    lark, random, rejected = Lark(GRAMMAR.read_text(), parser="lalr"), Random(2), 0
    for text in (damaged(random, random.choice(VALID), 1) for _ in range(300)):
        try:
            lark.parse(text)
        except LarkError as error:
            rejected += 1
            # lark's lexer can take a name for a keyword, and keywords are not reserved.
            assert errors(text) or error.token in KEYWORDS
    assert rejected > 50


@pytest.mark.parametrize("slip", ['"', "{", "}"])
def test_each_missing_mark_gives_one_error_and_the_rest_is_still_checked(slip):
    text = HELPDESK.read_text()
    for match in re.finditer(re.escape(slip), text):
        broken = text[: match.start()] + text[match.end() :] + agent("last", 'on_error "retry"')
        found = [each[1] for each in findings(*load(broken))]
        assert found.count("syntax-error") == 1, (match, found)
        assert "retry-without-max-retries" in found


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("max_retry 3", "max_retries"),
        ("max_retries = 3", "="),
        ("on_error 'retry'", "quotes"),
        ("on_error retry", "quotes"),
        ('on_error "retry', "closed"),
        ("/* why */", "no block comments"),
    ],
)
def test_a_slip_is_told_in_the_users_words(line, words):
    ((_, rule, place, text),) = findings(*load(HEADER + agent("a", line)))
    assert (rule, place.start.line) == ("syntax-error", 5)
    assert words in text
    assert not re.search(r"STRING|WORD|_NL|token", text)


def test_a_header_inside_a_prompt_starts_no_declaration():
    document = Document('prompt "p" {\ncontent "\nagent \\"x\\" {\n"\n}\n')
    assert [node.kind for chunk in document.chunks for node in chunk.nodes] == ["prompt"]


def test_only_the_protocols_line_ends_count():
    document = Document('prompt "p" { content "a\u2028b\x85c\x0cd" }\r\n# x\n')
    document.edit(Range(Position(1, 99), Position(1, 99)), "y")
    assert document.text.endswith("\r\n# xy\n")


@pytest.mark.parametrize(
    "text",
    [
        'agent "a" { on input { ' + "if x { " * 2000,
        'agent "a" { max_retries ' + "9" * 10_000 + " }",
        'prompt "p" { content "' + '\\"' * 20_000,
        "}" * 5000,
    ],
    ids=["nesting", "digits", "escapes", "braces"],
)
def test_extreme_input_gives_a_syntax_error(text):
    assert errors(text)
