"""promptfoo's results. The rows follow real output of 0.126, and of releases from 2024."""

import json

import pytest

from wordtrial.analysis import compare
from wordtrial.analysis.gate import decide
from wordtrial.analysis.loading import load
from wordtrial.errors import InputError

CONTAINS = {"type": "contains", "value": "yes"}


def row(test, column, right, *, label=None, provider="m", check=CONTAINS, reason="no", **case):
    label = label or ("old", "new")[column % 2]
    case = {"vars": {"q": f"Q{test}"}, "assert": [check]} | case
    result = {"pass": right, "score": int(right), "reason": "Assertion passed" if right else reason}
    return {
        "gradingResult": result | {"componentResults": [result | {"assertion": check}]},
        "prompt": {"raw": f"{label} Q{test}", "label": label},
        "promptIdx": column,
        "testIdx": test,
        "provider": {"id": provider, "label": ""},
        "response": {"output": "yes" if right else "no"},
        "success": right,
        "failureReason": int(not right),
        "testCase": case,
        "vars": case["vars"],
    }


def suite(tests=20, lost=5, **case):
    return [row(n, arm, not arm or n >= lost, **case) for n in range(tests) for arm in (0, 1)]


@pytest.fixture
def loaded(tmp_path):
    def read(rows, baseline="old", **columns):
        (tmp_path / "out.json").write_text(
            json.dumps({"evalId": "e", "results": {"results": rows}})
        )
        return load(tmp_path / "out.json", baseline=baseline, columns=columns)

    return read


def effects(loaded, **options):
    return compare(loaded.trials, **options)["effect_pp"].round(6).tolist()


def finding(loaded, code):
    return next(one for one in loaded.design.findings if one.code == code)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("summary.json", json.dumps({"version": 3, "prompts": [], "results": suite()}), "utf-8"),
        ("rows.json", json.dumps(suite(), indent=2), "utf-16"),
        ("rows.jsonl", "\r\n".join(map(json.dumps, suite()[::-1])), "utf-8-sig"),
    ],
    ids=["Node's summary", "rows redirected by PowerShell", "lines"],
)
def test_every_wrapping_gives_the_same_effect(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding)
    assert effects(load(tmp_path / name, baseline="old")) == [-25]


def test_version_2_has_no_indices_labels_or_test_cases(loaded):
    dropped = ("promptIdx", "testIdx", "testCase", "failureReason")
    rows = [
        {key: value for key, value in one.items() if key not in dropped}
        | {"prompt": {"raw": "", "display": one["prompt"]["label"] + ": {{q}}"}}
        for one in suite()
    ]
    assert effects(loaded(rows, "prompt_1")) == [-25]


def test_tests_without_assertions_cannot_dilute_a_loss(loaded):
    passed = {"gradingResult": {"pass": True, "score": 1, "reason": "No assertions"}}
    idle = [row(n, arm, True) | passed for n in range(20, 200) for arm in (0, 1)]
    found = loaded(suite() + idle)
    assert effects(found) == [-25]
    assert "360 results" in finding(found, "unchecked_tests").message
    with pytest.raises(InputError, match=r"No test .* has an assertion"):
        loaded(idle)


@pytest.mark.parametrize(
    ("kind", "reason", "is_missing"),
    [
        ("llm-rubric", "Could not extract JSON from llm-rubric response", True),
        ("llm-rubric", "API error: 429 Too Many Requests", True),
        ("llm-rubric", "No output is polite enough.", False),
        ("javascript", "Custom function threw error: x is not defined\nStack Trace: ...", True),
        ("javascript", "Error: the total is missing", False),
        ("python", "Python code execution failed: division by zero", True),
        ("similar", "connect ECONNREFUSED", True),
        ("similar", "Similarity 0.00 is less than threshold 0.75", False),
    ],
)
def test_a_check_that_did_not_run_is_missing_and_never_a_pass(loaded, kind, reason, is_missing):
    found = loaded(suite(600, 120, check={"type": kind}, reason=reason))
    assert effects(found) == [0 if is_missing else -20]
    assert not decide(found.trials, found.design).passed


def test_a_reply_that_is_not_json_is_wrong_though_it_crashes_the_next_check(loaded):
    rows = suite(check={"type": "is-json"})
    reason = "Custom function threw error: Unexpected token 'n'"
    crash = {"pass": False, "reason": reason, "assertion": {"type": "javascript"}}
    for one in rows:
        one["gradingResult"]["componentResults"].append(
            crash | {"pass": True, "reason": ""} if one["success"] else crash
        )
    assert effects(loaded(rows)) == [-25]


def test_when_every_call_failed_the_error_is_named(loaded):
    failed = {"failureReason": 2, "gradingResult": None, "error": "Rate limit exceeded"}
    with pytest.raises(InputError, match="Rate limit exceeded"):
        loaded([one | failed for one in suite()])
    with pytest.raises(InputError, match=r"No trial of new .*Rate limit"):
        loaded([one | failed if one["promptIdx"] else one for one in suite()])


@pytest.mark.parametrize("case", [{}, {"vars": {}}], ids=["variables", "none"])
def test_repeats_are_trials_of_one_item(loaded, case):
    rows = [one | {"testIdx": 3 * one["testIdx"] + k} for one in suite(**case) for k in range(3)]
    for columns in ({}, {"item": "id"}):
        trials = loaded(rows, **columns).trials
        assert (trials["item"].nunique(), set(trials["trial"])) == (20, {1, 2, 3})


def test_two_tests_of_one_request_are_two_items_in_one_cluster(loaded):
    trials = loaded(suite() + suite(check={"type": "is-json"})).trials
    assert (trials["item"].nunique(), trials["cluster"].nunique()) == (40, 20)


def test_each_prompt_is_paired_on_the_tests_that_it_shares_with_the_baseline(loaded):
    own_copies = [one | {"testIdx": place} for place, one in enumerate(suite())]
    other = [row(n, 2, False, label="summary", check={"type": "is-json"}) for n in range(20)]
    found = loaded(own_copies + other)
    assert effects(found) == [-25]
    assert "summary" in finding(found, "unpaired_arm").message
    with pytest.raises(InputError, match="different data sets"):
        loaded(own_copies + other, "summary")


def test_providers_with_one_id_are_not_pooled(loaded):
    twin = [row(n, 2 + arm, bool(arm) or n >= 5) for n in range(20) for arm in (0, 1)]
    assert effects(loaded(suite() + twin), by="model") == [-25, 25]


def test_two_providers_with_one_prompt_are_the_arms(loaded):
    rows = [
        row(n, column, n >= 3 or bool(column), label="p", provider=provider)
        for n in range(20)
        for column, provider in enumerate(["retired", "successor"])
    ]
    found = loaded(rows, "retired")
    assert effects(found) == [15]
    assert (found.trials["arm_model"] == found.trials["condition"]).all()


def test_a_variable_can_be_the_arm(loaded):
    rows = [
        row(2 * n + arm, 0, not arm or n >= 5, vars={"q": n, "tone": tone})
        for n in range(20)
        for arm, tone in enumerate(["polite", "rude"])
    ]
    assert effects(loaded(rows, "polite", condition="tone")) == [-25]


def test_a_broken_case_has_a_name_a_reply_and_a_reason(loaded):
    case = {"description": "Refund", "metadata": {"area": "billing"}}
    rows = suite(1, check=CONTAINS | {"metric": "agrees"}, reason='Expected "yes"', **case)
    broken = loaded(rows).trials.set_index("condition").loc["new"]
    columns = ["item", "response", "check:agrees", "failed_check", "tag:area"]
    assert broken[columns].tolist() == ["Refund", "no", 0, 'agrees: Expected "yes"', "billing"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("out.csv", "q,[m] old,Status,Score,Named Scores,Grader Reason\n", "only JSON"),
        ("out.csv", 'q,[m] old\nQ1,"[PASS] (1.00) yes"\n', "only JSON"),
        ("out.yaml", "evalId: e\nresults: {}\n", "only JSON"),
        ("eval.json", '{"results": [], "_resultsLoaded": false}', "toEvaluateSummary"),
        ("out.json", '[{"gradingResult": {}}]', "lacks the field 'prompt'"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / name)


def test_each_assertion_has_its_letter_and_a_set_that_passes_excuses_its_members(loaded):
    def lacks(word, passed, **keys):
        return {"pass": passed, "assertion": {"type": "not-contains", "value": word, **keys}}

    rows = suite(tests=2, lost=0)
    for one in rows:
        is_new = bool(one["promptIdx"])
        either = [lacks("a", is_new), lacks("b", not is_new)]
        one["gradingResult"]["componentResults"] = [
            lacks("sorry", is_new),
            lacks("hunter2", not is_new),
            lacks("watched", False, weight=0),
            {"pass": True, "componentResults": either},
            *either,
        ]
    letters = loaded(rows).trials.groupby("condition")["checks_passed"].first()
    assert sorted(letters["old"]) == sorted(letters["new"]) == ["N", "Y", "Y", "Y"]
    assert letters["old"] != letters["new"]
