"""`compare` in rounds of repeats, against the scripted server."""

import json
import random
from collections import Counter
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import fisher_exact

import wordtrial
from tests.support.server import Reply
from tests.support.studies import number_in
from wordtrial.errors import InputError

ITEMS = [{"id": f"q{n}", "question": f"What is {n} plus 1?", "answer": n + 1} for n in range(7)]


@pytest.fixture
def compare(server, tmp_path, monkeypatch):
    """Runs a comparison in which the new prompt gets the `wrong` items wrong."""
    monkeypatch.chdir(tmp_path)
    Path("old.txt").write_text("Be exact.")
    Path("new.txt").write_text("Be brief.")

    def compare(wrong=(), script=None, items=ITEMS, **options):
        def answer(request):
            is_wrong = request.system == "Be brief." and number_in(request) in wrong
            return f"ANSWER: {number_in(request) + 1 + is_wrong}"

        server.requests.clear()
        server.script = (lambda request: script(request) or answer(request)) if script else answer
        return wordtrial.compare(
            "old.txt", "new.txt", items=items, model="openai/gpt-4o", **options
        )

    return compare


def test_an_unchanged_suite_passes_within_the_stated_cost_and_a_second_run_asks_nothing(
    compare, server, capsys
):
    result = compare(verbose=True, cache=True)
    said, calls = capsys.readouterr().out, len(server.requests)
    assert said.index("these very cases") < said.index("at most 770 calls") < said.index("to run")
    assert wordtrial.gate(result).passed and calls == 7 * 2 * 6
    assert result.report.tables["warnings"].empty and "planned" in result.summary
    assert wordtrial.gate("logs/compare").reason.endswith("on these 7 cases.")
    assert wordtrial.gate(compare()).passed and not server.requests


def test_a_broken_case_is_confirmed_on_fresh_trials_that_stay_out_of_the_mean(compare, server):
    result = compare(wrong={3})
    assert Counter(map(number_in, server.requests)) == dict.fromkeys(range(7), 4) | {3: 14}
    assert result.effects["effect_pp"][0] == pytest.approx(-100 / 7)
    assert result.summary.startswith("**Failed: new breaks 1 case (q3)")
    assert "answered 5, and the key is 4" in result.summary
    assert Path("logs/compare/report/report.html").read_text().count('class="example case') == 7
    for source in (result, "logs/compare", "logs/compare/report/trials.csv"):
        assert wordtrial.gate(source).exit_code == 1
    assert wordtrial.gate(compare(wrong={3}, allow_broken=1)).passed


def test_a_suspect_that_recovers_is_cleared(compare):
    failures = iter(["ANSWER: 0"] * 2)

    def fails_twice(request):
        return request.system == "Be brief." and number_in(request) == 3 and next(failures, None)

    result = compare(script=fails_twice)
    assert wordtrial.gate(result).passed
    assert result.report.tables["cases"].set_index("item")["status"]["q3"] == "flaky"


def test_a_capped_run_does_not_pass_and_resumes_to_the_same_calls(compare, server):
    capped = compare(cap_tokens=1500, max_connections=1)
    first = len(server.requests)
    assert capped.problems and wordtrial.gate("logs/compare").exit_code == 3
    assert wordtrial.gate(compare()).passed and first + len(server.requests) == 84


@pytest.mark.parametrize("scope", ["cases", "general"])
def test_a_fixed_number_of_repeats_and_a_later_change_of_it(compare, server, scope):
    first = compare(repeats=2, scope=scope)
    assert len(server.requests) == 28 and list(first.effects["scope"]) == [scope]
    more = compare(repeats=5, scope=scope)
    assert len(server.requests) == 42 and list(more.effects["times_judged"]) == [2]


def test_a_required_case_is_asked_again_in_the_general_scope(compare, server):
    items = [item | {"required": item["id"] == "q3"} for item in ITEMS]
    result = compare(wrong={3, 4}, items=items, scope="general")
    calls = Counter(map(number_in, server.requests))
    assert calls[3] > calls[4] == 2
    assert wordtrial.gate(result).reason.startswith("Failed: new breaks 1 case (q3)")


def test_a_server_that_replays_its_replies_gets_no_pass(compare):
    def prose(request, variety):
        step = random.Random(len(variety)).random()
        return f"I add one to the number, as in step {step}.\nANSWER: {number_in(request) + 1}"

    replayed = compare(script=lambda request: prose(request, ""), temperature=0.7)
    assert "replayed_replies" in wordtrial.gate(replayed).reason
    seen = []
    drawn = compare(
        script=lambda request: seen.append(1) or prose(request, seen),
        temperature=0.7,
        log_dir="other",
    )
    assert wordtrial.gate(drawn).passed


def test_a_case_that_always_fails_to_run_ends_the_study_without_a_pass(compare):
    def refuses(request):
        return number_in(request) == 3 and Reply("No.", status=400)

    assert compare(script=refuses).problems
    result = compare(script=refuses)
    decision = wordtrial.gate(result)
    assert not result.problems and decision.exit_code == 3 and "q3" in str(decision)


def test_stopping_early_is_for_the_general_scope(compare):
    with pytest.raises(InputError, match="stops by itself"):
        compare(scope="cases", stop_early=True)


CHECKS = [{"type": "not-contains", "value": "secret"}, {"type": "word-count", "value": {"max": 3}}]
CHECKED = [{"id": one["id"], "question": one["question"], "assert": CHECKS} for one in ITEMS]


@pytest.mark.parametrize(("word", "code"), [("secret", 1), ("other", 0)])
def test_a_case_that_always_fails_one_check_can_still_break_another(compare, word, code):
    def wordy_on_one(request):
        is_new = request.system == "Be brief."
        return number_in(request) == 3 and f"far too many {word if is_new else 'long'} words"

    result = compare(script=wordy_on_one, items=CHECKED)
    assert wordtrial.gate(result).exit_code == code
    assert ("check 1, which fell from 100% to 0%" in result.summary) == bool(code)
    assert ("already failed. not-contains" in result.summary) == bool(code)


def lacks(word, **keys):
    return {"type": "not-contains", "value": word, **keys}


NEVER = {"type": "contains", "value": "never said"}
EITHER = {"type": "assert-set", "threshold": 0.5, "assert": [lacks("sorry"), lacks("hunter2")]}


@pytest.mark.parametrize(
    ("checks", "code"),
    [
        ([lacks("sorry"), lacks("hunter2")], 1),
        ([lacks("sorry", metric="safe"), lacks("hunter2", metric="safe")], 1),
        ([NEVER, {"type": "assert-set", "assert": [lacks("hunter2"), lacks("other")]}], 1),
        ([NEVER, lacks("hunter2", weight=0)], 0),
        ([NEVER, EITHER], 0),
    ],
)
def test_each_check_that_can_fail_a_reply_is_watched_by_itself(compare, checks, code):
    def apology_or_leak(request):
        return number_in(request) == 3 and ("hunter2" if request.system == "Be brief." else "sorry")

    items = [one | {"assert": checks} if "is 3 " in one["question"] else one for one in CHECKED]
    assert wordtrial.gate(compare(script=apology_or_leak, items=items)).exit_code == code


@pytest.mark.parametrize(("required", "code"), [(True, 1), (False, 0)])
def test_a_required_case_may_not_drop_even_by_a_third(compare, required, code):
    replies = cycle(["ANSWER: 0", None, None])

    def wavers(request):
        return request.system == "Be brief." and number_in(request) == 3 and next(replies)

    items = [one | {"required": required and one["id"] == "q3"} for one in ITEMS]
    assert wordtrial.gate(compare(script=wavers, items=items, repeats=24)).exit_code == code


def test_empty_replies_do_not_pass_checks_that_only_forbid(compare):
    result = compare(script=lambda request: request.system == "Be brief." and " ", items=CHECKED)
    assert "withheld by: empty_replies" in wordtrial.gate(result).reason


def test_a_case_that_is_tolerated_afterwards_does_not_make_the_others_worse(compare):
    decision = wordtrial.gate(compare(wrong={3}), allow_broken=1)
    assert decision.exit_code == 3 and "give --allow-broken to `compare` too" in decision.reason


def test_a_case_that_only_the_baseline_cannot_answer_hides_no_loss(compare):
    def crashes(request):
        return request.system == "Be exact." and number_in(request) == 3 and Reply(status=400)

    compare(script=crashes)
    assert wordtrial.gate(compare(script=crashes)).passed


def test_an_edit_that_no_case_reaches_is_refused_before_any_call(compare, server):
    Path("new.txt").write_text('Be exact.\n{% if id == "q9" %}Be rude.{% endif %}')
    with pytest.raises(InputError, match="same text for every item"):
        compare()
    assert not server.requests


def test_a_file_that_is_added_to_a_suites_pattern_outdates_the_result_until_it_is_gone(compare):
    Path("more").mkdir()
    tests = [{"vars": {"question": one["question"]}, "assert": CHECKS} for one in ITEMS]
    Path("more/a.json").write_text(json.dumps(tests))
    Path("suite.yaml").write_text("tests: [file://more/*.json]")
    compare(items="suite.yaml")
    Path("more/b.json").write_text(json.dumps(tests[:1]))
    assert "input_changed" in wordtrial.gate("logs/compare").reason
    Path("more/b.json").unlink()
    assert wordtrial.gate("logs/compare").passed
    assert Path("logs/compare/report/summary.md").read_text().startswith("**Passed")


@pytest.mark.parametrize(
    ("text", "arguments", "check", "passes"),
    [
        ("", "{}", {"type": "tool-call", "value": "refund"}, True),
        ("", '{"order": ', {"type": "tool-call", "value": "refund"}, False),
        ("One moment.", "{}", {"type": "not-contains", "value": "refund"}, False),
    ],
)
def test_checks_see_a_replys_tool_calls(compare, text, arguments, check, passes):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": arguments}}
    message = {"role": "assistant", "content": text, "tool_calls": [call]}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
    body = {"id": "x", "object": "chat.completion", "created": 0, "model": "gpt-4o"}
    reply = Reply(raw=json.dumps(body | {"choices": [choice]}).encode())
    tools = [{"name": "refund", "description": "Pays back."}]
    items = [{"question": "What is 1 plus 1?", "assert": [check], "tools": tools}]
    trials = compare(script=lambda request: reply, items=items, repeats=1).trials
    assert list(trials["correct"]) == [passes] * 2


def test_a_field_of_a_key_is_watched_beside_the_checks(compare):
    def one_field_or_none(request):
        return number_in(request) == 3 and json.dumps({"a": int(request.system != "Be brief.")})

    keyed = {"answer": {"a": 1, "b": 2}, "assert": [lacks("secret")]}
    items = [one | keyed if "is 3 " in one["question"] else one for one in CHECKED]
    assert wordtrial.gate(compare(script=one_field_or_none, items=items)).exit_code == 1


def failing_case(old_passes, new_passes, **other_columns):
    """Ten trials of seven cases. The first always fails, and passes a check this often."""
    rows = [
        {"item": item, "condition": arm, "trial": n + 1, "correct": item > 0}
        | {"check:tone": item > 0 or n < passes}
        for item in range(7)
        for arm, passes in (("control", old_passes), ("new", new_passes))
        for n in range(10)
    ]
    return pd.DataFrame(rows).assign(**other_columns)


def test_the_fallen_check_is_tested_as_one_of_all_that_vary():
    assert fisher_exact([[8, 2], [2, 8]], "greater").pvalue == pytest.approx(0.0115, abs=1e-4)
    assert wordtrial.gate(failing_case(8, 2), scope="cases").exit_code == 1
    noisy = {f"check:{n}": lambda t: (t["item"] > 0) | (t["trial"] > 5) for n in range(2)}
    assert wordtrial.gate(failing_case(8, 2, **noisy), scope="cases").exit_code != 1
