import json
from pathlib import Path

import pytest

from wordtrial.language import Ban, find_violations, visible_text
from wordtrial.scorers import extract_answer

LINES = Path(__file__).with_name("reported_faults.jsonl").read_text(encoding="utf-8").splitlines()
DRAFT = "It is hard. ANSWER: A"


@pytest.mark.parametrize("row", [json.loads(line) for line in LINES], ids=lambda row: row["fault"])
def test_reported_faults(row):
    ban = row["ban"] if isinstance(row["ban"], str) else Ban(**row["ban"])
    assert len(find_violations(row["text"], ban)) == row["hits"]


@pytest.mark.parametrize(
    "layout",
    [
        "[THINK]{0}[/THINK]{1}",
        "◁think▷{0}◁/think▷{1}",
        "<seed:think>{0}</seed:think>{1}",
        "<|begin_of_thought|>{0}<|end_of_thought|>{1}",
        "<|START_THINKING|>{0}<|END_THINKING|>{1}",
        "{0}</think>{0}</think>{1}",
        "<think>{0}</think>{0}</think></think>\n{1}",
        "<think>{0}</think>{1}</think>\n</think>",
        "{1}\n<think>{0}",
        "<|channel|>analysis<|message|>{0}<|end|><|channel|>final<|message|>{1}<|return|>",
        "{0}<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>{1}",
        "analysis{0}assistantcommentary{0}assistantfinal{1}",
    ],
)
def test_answers_and_bans_see_the_same_text(layout):
    reply = layout.format(DRAFT, "B was best.")
    assert visible_text(reply).strip() == "B was best."
    assert reply[slice(*extract_answer(reply, "choice").span)] == "B"
    assert [hit.word for hit in find_violations(reply, "e_prime")] == ["was"]


@pytest.mark.parametrize("opening", ["[THINK]", "analysis", "<|channel|>analysis<|message|>"])
def test_reasoning_that_never_ends_leaves_nothing(opening):
    assert extract_answer(opening + DRAFT, "choice").rule == "only hidden reasoning"


@pytest.mark.parametrize(
    "text", ["analysis shows B.", "It takes work (thinking) to see.", "<reasoning>B</reasoning>"]
)
def test_look_alikes_stay_visible(text):
    assert visible_text(text) == text


def test_a_hit_in_other_letterforms_points_into_the_original():
    text = "ﬁrst, we ﬁnally got ｖｅｒｙ far."
    hits = find_violations(text, Ban(words=["finally", "very"]))
    assert [text[hit.start : hit.end] for hit in hits] == ["ﬁnally", "ｖｅｒｙ"]
