import re
from random import Random

import pytest

from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.formatter import format_document
from tests.support.damage import damaged
from tests.support.properties import formatting_changes_only_space
from tests.support.texts import HELPDESK, sample_texts


def formatted(text):
    return format_document(Document(text))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_tokens_and_comments_stay_and_a_second_run_changes_nothing(seed):
    random = Random(seed)
    texts = [damaged(random, text, seed % 3) for text in sample_texts()]
    spaced = [re.sub(" ", lambda _: random.choice([" ", " ", "\t ", "  "]), text) for text in texts]
    assert sum(map(formatting_changes_only_space, spaced)) > 10


def test_layout():
    text = (
        'package "p"   version "1"\n\n\n# note\nagent "a"\n{ model "m"  # why\n\n\n\ttimeout "1s" }'
    )
    assert formatted(text) == (
        'package "p" version "1"\n\n# note\nagent "a" {\n  model "m"  # why\n\n  timeout "1s"\n}\n'
    )


def test_strings_and_expressions_keep_their_spacing():
    statement = '    if len(input)>3  and x {\n      respond "a  \n b"\n    }\n'
    text = 'agent "a" {\n  on input {\n' + statement + "  }\n}\n"
    assert formatted(text) == text


def test_line_ends_stay():
    text = HELPDESK.read_text().replace("\n", "\r\n")
    assert formatted(text.replace("  ", "\t")) == text


@pytest.mark.parametrize("answer", ["x if y", "use it for me", "3 delegate to b", "a respond b"])
def test_a_bare_answer_runs_to_the_end_of_its_line(answer):
    text = f'agent "a" {{\n  on input {{\n    respond {answer}\n  }}\n}}\n'
    assert formatted(text) == text


@pytest.mark.parametrize("rule", ["deny skill allow", "deny model gpt-4o require secret token"])
def test_a_policy_rule_runs_to_the_end_of_its_line(rule):
    assert formatted(f'policy "p" {{ {rule} }}\n') == f'policy "p" {{\n  {rule}\n}}\n'
