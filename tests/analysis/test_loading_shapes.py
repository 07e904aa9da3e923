"""Tables that are wide or in memory, and what loading notices in another tool's table."""

import subprocess
import sys

import pandas as pd
import pytest

from wordtrial.analysis import compare
from wordtrial.analysis.effects.factors import factor_effects
from wordtrial.analysis.loading import load
from wordtrial.errors import InputError

ITEMS = range(20)
OLD, NEW = [1] * 20, [0] * 5 + [1] * 15
LONG = pd.DataFrame(
    {"item": [*ITEMS] * 2, "condition": ["old"] * 20 + ["new"] * 20, "correct": OLD + NEW}
)
PERCENT = [100 * score for score in OLD + NEW]


def effects(loaded):
    table = compare(loaded.trials)
    return dict(zip(table["condition"], table["effect_pp"].round(6), strict=True))


def codes(loaded):
    return {one.code: one for one in loaded.design.findings}


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (LONG, {}),
        (LONG.to_dict("records"), {}),
        (LONG.set_index(["item", "condition"]).astype("boolean"), {}),
        (LONG.drop(columns="correct").assign(**{"Score (%)": PERCENT}), {"correct": "Score (%)"}),
        (pd.DataFrame({"item": ITEMS, "old": OLD, "new": NEW, "is_hard": NEW}), {}),
        (
            pd.DataFrame({"id": ITEMS, "old_correct": OLD, "new_correct": NEW, "judge_score": NEW}),
            {},
        ),
        (
            pd.DataFrame({"n": ITEMS, "old": OLD, "new": NEW, "x": OLD}),
            {"item": "n", "correct": "old,new"},
        ),
        (pd.DataFrame({"item": ITEMS, "old run 1": OLD, "old run 2": OLD, "new run 1": NEW}), {}),
        (LONG.drop(columns="correct").assign(**{"Run 1": PERCENT, "Run 2": PERCENT}), {}),
    ],
    ids=["frame", "dicts", "index", "percent", "arms", "marked", "listed", "both", "runs"],
)
def test_every_shape_gives_the_same_effect(table, columns):
    assert effects(load(table, columns=columns, baseline="old")) == {"new": -25}


def test_a_wide_tables_title_and_row_of_averages_are_no_trials(tmp_path):
    rows = "".join(f"{item};{OLD[item]};{NEW[item]}\n" for item in ITEMS)
    (tmp_path / "t.csv").write_text(f"Results;;\nid;old;new\n{rows}Average;1;0,75\n")
    loaded = load(tmp_path / "t.csv", baseline="old")
    assert (len(loaded.trials), effects(loaded)) == (40, {"new": -25})


def test_a_wide_table_keeps_each_arms_answers_and_its_name_as_typed():
    table = {"id": [1], "correct_answer": "B", "ans_Very Rude": "A", "correct_Very Rude": False}
    trials = load(pd.DataFrame(table | {"ans_plain": "B", "correct_plain": True})).trials
    assert trials[["condition", "answer", "target", "correct"]].to_numpy().tolist() == [
        ["Very Rude", "A", "B", 0],
        ["plain", "B", "B", 1],
    ]


def test_a_wide_tables_blank_cells_are_missing_and_withhold_the_pass():
    table = pd.DataFrame({"item": ITEMS, "old": OLD, "new": [None] * 5 + NEW[5:]})
    loaded = load(table, baseline="old")
    assert len(loaded.trials) == 35
    assert "no_worse" in codes(loaded)["missing_trials"].withholds
    with pytest.raises(InputError, match="row 1: correct is 'ture'"):
        load(table.assign(new=["ture", *NEW[1:]]))


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"item": [1, 2], "target": ["yes", "no"], "old": "yes", "new": "no"}),
        LONG.rename(columns={"condition": "prompt", "correct": "passed"}).assign(flagged=0),
        pd.DataFrame({"item": [1, 2], "passed": [1, 0], "confidence": 0.7}),
    ],
    ids=["answers", "a long table", "two measures"],
)
def test_columns_of_yes_and_no_are_not_always_arms(table):
    with pytest.raises(InputError, match="has no column condition, correct"):
        load(table)


@pytest.mark.parametrize("numbered", [{}, {"trial": 1}])
def test_a_column_that_splits_every_item_is_pointed_out_though_its_groups_agree(numbered):
    table = pd.concat([LONG.assign(model_name=name, **numbered) for name in "abc"])
    loaded = load(table)
    assert len(loaded.trials) == 120
    assert "--column model=model_name" in codes(loaded)["pooled_column"].advice
    assert not codes(load(table, columns={"model": "model_name"}))
    assert not codes(load(table.rename(columns={"model_name": "run"})))


def test_wordings_and_factors_stay_available():
    table = pd.concat(
        [LONG.assign(text=text, role=role, trial=1) for text in "ab" for role in "xy"]
    )
    trials = load(table, columns={"wording": "text", "condition": "condition,role"}).trials
    assert trials.groupby(["condition", "wording"]).size().tolist() == [20] * 8
    assert (set(trials["role"]), trials["condition"].iloc[0]) == ({"x", "y"}, "new/x")


def test_checks_and_tags_survive_a_file_and_groups_become_tags(tmp_path):
    extra = {"check:Is JSON": 0.5, "tag:area": "a", "required": True, "endpoint": "e"}
    groups = {"category": LONG["item"] % 2, "is_accurate": LONG["item"] % 2, "name": LONG["item"]}
    LONG.assign(**extra, **groups).to_csv(tmp_path / "t.csv", index=False)
    trials = load(tmp_path / "t.csv").trials
    assert trials[list(extra)].iloc[0].tolist() == [0.5, "a", 1, "e"]
    assert {name for name in trials if name.startswith("tag:")} == {"tag:area", "tag:category"}
    assert trials["tag:category"].equals(trials["category"])


@pytest.mark.parametrize(
    ("keys", "wrong", "unread"),
    [("AB", "UNKNOWN", 5), ("AB", "B", 0), ("AA", "UNKNOWN", 0)],
    ids=["never a key", "another key", "the only other label"],
)
def test_an_answer_that_is_never_a_key_and_piles_up_is_unread(keys, wrong, unread):
    table = LONG.assign(target=[keys[0]] * 19 + [keys[1]] + [keys[0]] * 19 + [keys[1]])
    trials = load(table.assign(answer=table["target"].where(table["correct"] == 1, wrong))).trials
    assert (trials["answered"] == 0).sum() == unread


def test_a_csv_loads_without_inspect_or_statsmodels(tmp_path):
    LONG.to_csv(tmp_path / "t.csv", index=False)
    code = (
        "import sys; from wordtrial.analysis.loading import load; load(sys.argv[1]); "
        "print(sorted({'inspect_ai', 'statsmodels'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "t.csv"], capture_output=True, text=True
    )
    assert done.stdout.strip() == "[]", done.stderr


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["label", "old", "new"], "keys and predictions"),
        (["pred_old", "pred_new"], "keys and predictions"),
        (["hallucinated_old", "hallucinated_new"], "wrong=hallucinated_old,hallucinated_new"),
    ],
)
def test_zeros_and_ones_that_may_be_no_scores_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        load(pd.DataFrame({"id": ITEMS} | dict.fromkeys(names, NEW)), baseline=names[0])


def test_a_column_of_faults_is_turned_round_on_request_and_otherwise_withholds_the_pass():
    table = LONG.drop(columns="correct").assign(is_wrong=1 - LONG["correct"])
    assert effects(load(table, columns={"wrong": "is_wrong"}, baseline="old")) == {"new": -25}
    as_scores = load(table, columns={"correct": "is_wrong"}, baseline="old")
    assert "no_worse" in codes(as_scores)["lower_may_be_better"].withholds


@pytest.mark.parametrize(
    ("column", "values", "is_a_group"),
    [("change", ["regressed", "improved"], False), ("topic", ["refunds", "parcels"], True)],
)
def test_a_column_that_describes_the_scores_is_no_group_of_items(column, values, is_a_group):
    old, new = [1] * 30 + [0] * 30 + [1] * 540, [0] * 30 + [1] * 570
    groups = [values[0]] * 30 + [values[1]] * 570
    table = pd.DataFrame({"id": range(600), "correct_old": old, "correct_new": new, column: groups})
    caveats = compare(load(table, baseline="old").trials)["caveats"].item()
    assert ("some_items_lose" in caveats) == is_a_group


def test_a_group_whose_header_sounds_like_a_score_can_still_collapse():
    old, new = [1] * 30 + [0] * 30 + [1] * 540, [0] * 30 + [1] * 570
    modes = ["timeout"] * 30 + ["parsing"] * 560 + ["timeout"] * 10
    table = pd.DataFrame({"id": range(600), "correct_old": old, "correct_new": new})
    trials = load(table.assign(failure_mode=modes), baseline="old").trials
    assert "some_items_lose" in compare(trials)["caveats"].item()


def test_an_arms_templates_are_each_set_against_a_baseline_that_has_one():
    rows = [("old", None, item, item % 2) for item in range(200)]
    rows += [("new", "good", item, 1) for item in range(200)]
    rows += [("new", "bad", item, int(item % 4 == 1)) for item in range(200)]
    table = pd.DataFrame(rows, columns=["condition", "template", "item", "correct"])
    assert "repeats_differ" in compare(load(table, baseline="old").trials)["caveats"].item()


def test_factors_that_are_not_fully_crossed():
    def loaded(*arms):
        rows = [(item, *arm, item % 2) for arm in arms for item in ITEMS]
        table = pd.DataFrame(rows, columns=["item", "role", "form", "correct"])
        return load(table, columns={"factor:role": "role", "factor:form": "form"})

    three = loaded((0, 0), (0, 1), (1, 1))
    found = factor_effects(three.trials, three.design)
    assert list(found["depends_on"]) == [
        "It was tested only at form=1.",
        "It was tested only at role=0.",
    ]
    with pytest.raises(InputError, match="cannot be told from"):
        loaded((0, 0), (1, 1))
