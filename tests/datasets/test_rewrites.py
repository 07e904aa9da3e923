import json
from dataclasses import replace

import pytest

from tests.support.rewriting import problem
from wordtrial.datasets import rewrites
from wordtrial.datasets.rewrite_measures import rewrite_measures
from wordtrial.datasets.rewrites import source_hash
from wordtrial.errors import InputError
from wordtrial.records import RewriteRecord, content_hash

ITEMS = [problem(5), problem(6)]
TEXT = "Nora bought 5 pears and then bought 3 more. How many has she now?"


def row(item=ITEMS[0], **fields):
    return {"item": item.id, "text": TEXT, "accepted": True} | fields


@pytest.fixture
def apply(tmp_path):
    def applied(*rows, items=ITEMS[:1]):
        path = tmp_path / "rewrites.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in rows))
        return rewrites.apply_rewrites(items, path, condition="anglish")

    return applied


def test_a_minimal_file_gets_every_measure(apply):
    result = apply(row(), row(problem(9)))
    (sample,) = result.samples
    assert (sample.item, sample.text, result.stage) == (ITEMS[0], TEXT, "main")
    assert sample.record.keys() == RewriteRecord.__annotations__.keys() - {"selection"}
    assert sample.record["words_changed"] == 1 / 14
    assert sample.record["rewrite_latinate"] < sample.record["source_latinate"]


def test_features_of_the_source_are_counted():
    source = (
        "He left because she saw it. Perhaps the witness lied. As a result, they have no proof."
    )
    measures = rewrite_measures(source, source)
    names = ("pronouns", "sentences", "causal_markers", "hedges", "evidence_words")
    assert [measures[f"source_{name}"] for name in names] == [4, 3, 2, 1, 2]


def test_a_rejected_item_is_left_out_with_its_reasons(apply):
    rejected = row(ITEMS[1], accepted=False, text=None, reasons=["length: 3", "names: Nora"])
    result = apply(row(), rejected, items=ITEMS)
    assert [sample.item for sample in result.samples] == ITEMS[:1]
    assert result.rejected == {ITEMS[1].id: "length: 3; names: Nora"}


def test_stored_measures_and_verdicts_hold_until_the_text_is_edited(apply):
    measures = {"rewrite_hash": content_hash(TEXT), "words_changed": 0.5, "source_hedges": 7}
    verdict = {"judge": "j", "rewrite_hash": content_hash(TEXT), "flagged": True, "reply": ""}
    stored = row(measures=measures, verdict=verdict)
    assert apply(stored).samples[0].record.items() >= (measures | {"judge_flagged": True}).items()
    edited = apply(stored | {"text": ITEMS[0].question}).samples[0].record
    assert (edited["words_changed"], edited["judge_flagged"]) == (0, None)


def test_validation_rows_need_not_cover_every_item(apply):
    result = apply(
        row(variant=2, selection="hurt,random"),
        row(variant=1, selection="hurt,random", accepted=False),
        row(ITEMS[1], variant=1, selection="retired"),
        items=[*ITEMS, problem(7)],
    )
    (sample,) = result.samples
    assert (result.stage, result.rejected) == ("validation", {})
    assert (sample.record["variant"], sample.record["selection"]) == (2, "hurt,random")


def test_one_file_serves_two_tasks_with_the_same_ids(apply):
    items = [problem(5), problem(5, "other")]
    result = apply(row(task="other", text="Other."), row(task="sums"), items=items)
    assert [sample.text for sample in result.samples] == [TEXT, "Other."]
    with pytest.raises(InputError, match="add `task`"):
        apply(row(), items=items)


def test_shuffled_options_do_not_count_as_a_changed_source():
    item = replace(ITEMS[0], choices=("a", "b"))
    assert source_hash(item) == source_hash(replace(item, choices=("b", "a")))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row(source_hash=source_hash(ITEMS[1]))], "has changed since"),
        ([row(condition="paraphrase")], "made for 'paraphrase'"),
        ([row(), row()], "repeats item"),
        ([row(ITEMS[1])], "no row for 1 of the 1 items"),
        ([], "no row for"),
        ([row(text=" ")], "needs its `text`"),
        ([row(accepted=None)], "row 1: accepted"),
        ([row(format=2)], "format"),
        ([row(), row(variant=1, selection="hurt")], "file of their own"),
        ([row(translator="a"), row(variant=1, translator="b")], "mixes translators"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(apply, rows, message):
    with pytest.raises(InputError, match=message):
        apply(*rows)
