"""The cases scope on results that cannot be asked again, such as another tool's."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import wordtrial
from wordtrial.analysis.report import write_report
from wordtrial.errors import InputError


def table(new, old=None, repeats=20, **columns):
    """Each case passes its first so many trials."""
    arms = {"control": old or [repeats] * len(new), "new": new}
    rows = [
        {"item": f"case{n}", "condition": arm, "trial": trial + 1, "correct": int(trial < passed)}
        | {name: values[n] for name, values in columns.items()}
        for arm, counts in arms.items()
        for n, passed in enumerate(counts)
        for trial in range(repeats)
    ]
    return pd.DataFrame(rows)


def test_three_broken_cases_of_seven_fail_the_gate_by_name():
    result = wordtrial.gate(table([0, 0, 0, 20, 20, 20, 20]))
    assert result.exit_code == 1 and "case0, case1, case2" in result.reason
    assert str(result).splitlines()[:2] == [
        result.reason,
        "Pass rate: 100.0% under control, 57.1% under new.",
    ]


def test_the_two_scopes_say_which_they_are():
    same = table([20] * 7)
    cases, general = (wordtrial.gate(same, scope=scope) for scope in (None, "general"))
    assert cases.passed and "on these 7 cases" in cases.reason
    assert list(cases.effects["caveats"]) == [""]
    assert general.exit_code == 3 and "on items like these" in general.reason
    assert "use --scope cases, which would likely take about" in str(general)


@pytest.mark.parametrize(("scope", "test"), [("cases", "Cochran"), ("general", "Holm")])
def test_the_reports_methods_are_those_of_its_scope(scope, test, tmp_path):
    table([20] * 7).to_csv(tmp_path / "trials.csv", index=False)
    write_report(tmp_path / "trials.csv", tmp_path / "out", scope=scope)
    methods = (tmp_path / "out" / "report.md").read_text().partition("# Methods")[2]
    assert [name for name in ("Cochran", "Holm") if name in methods] == [test]


def test_a_hundred_unchanged_cases_pass_on_one_trial_and_seven_are_told_to_repeat():
    assert wordtrial.gate(table([1] * 100, repeats=1)).passed
    few = wordtrial.gate(table([1] * 7, repeats=1))
    assert few.exit_code == 3 and "repeats of each case" in str(few)


def test_a_fix_elsewhere_does_not_hide_a_broken_case():
    result = wordtrial.gate(table([0, 20, 20, 20, 20], [20, 0, 0, 20, 20]))
    assert result.exit_code == 1 and "Fixed: case1" in str(result)


def test_a_broken_case_is_tolerated_on_request_unless_it_is_required():
    broken = [0, *[20] * 6]
    tolerated = wordtrial.gate(table(broken), allow_broken=1)
    assert tolerated.passed and "Broken, but tolerated: case0" in tolerated.reason
    assert wordtrial.gate(table([0, *broken]), allow_broken=1).exit_code == 1
    required = table(broken, required=[True, *[False] * 6])
    assert wordtrial.gate(required, allow_broken=1).exit_code == 1


def test_no_pass_with_an_open_suspect():
    result = wordtrial.gate(table([0, *[2] * 99], repeats=2))
    assert result.exit_code == 3 and "open_suspects" in result.reason


def test_in_the_general_scope_only_a_required_case_fails_the_gate():
    counts = [0, *[10] * 499]
    listed = wordtrial.gate(table(counts, repeats=10))
    assert listed.passed and "Broke: case0" in str(listed)
    marked = table(counts, repeats=10, required=[True, *[False] * 499])
    assert wordtrial.gate(marked).exit_code == 1


def test_no_pass_where_the_new_arm_lacks_a_case_or_the_trials_that_may_have_failed():
    whole = table([20] * 7)
    is_new = whole["condition"] == "new"
    lacks_case = wordtrial.gate(whole[~(is_new & (whole["item"] == "case0"))])
    lacks_trials = wordtrial.gate(whole[~(is_new & (whole["trial"] > 14))])
    assert (lacks_case.exit_code, lacks_trials.exit_code) == (3, 3)
    assert "missing_items" in lacks_case.reason and "missing_repeats" in lacks_trials.reason


def test_a_suite_that_never_passes_shows_nothing():
    assert wordtrial.gate(table([0] * 7, [0] * 7)).exit_code == 3


def test_a_stated_margin_holds_in_either_scope_and_bad_choices_are_refused():
    assert "within 3 points" in wordtrial.gate(table([20] * 7), margin=3).reason
    with pytest.raises(InputError, match="scope"):
        wordtrial.gate(table([20] * 7), scope="case")
    with pytest.raises(InputError, match="--scope cases"):
        wordtrial.gate(table([20] * 7), scope="general", allow_broken=1)


def test_a_report_stays_general_unless_asked_and_shows_both(tmp_path):
    trials = table([0, 20, 10, 0, 20, 3], [20, 0, 12, 0, 20, 20])
    trials["item"] = trials["item"].replace("case0", "<a & b>")
    trials.to_csv(source := tmp_path / "trials.csv", index=False)
    general = write_report(source, tmp_path / "general")
    assert list(general.tables["effects"]["scope"]) == ["general"]
    assert "on these 6 cases" in general.verdicts[-1]

    write_report(source, out := tmp_path / "cases", scope="cases")
    found = pd.read_csv(out / "tables/cases.csv").set_index("item")
    statuses = ["broke", "broke", "fixed", "flaky", "failing", "holds"]
    assert list(found["status"]) == statuses
    counts = ["baseline_passed", "baseline_trials", "passed", "trials"]
    assert list(found.loc["case2", counts]) == [12, 20, 10, 20]
    tests = ElementTree.parse(out / "junit.xml").findall(".//testcase")
    failed = [test.get("name") for test in tests if test.find("failure") is not None]
    assert (len(tests), failed) == (6, ["<a & b>", "case5"])
    assert "<a & b>" not in (out / "report.html").read_text(encoding="utf-8")
    assert wordtrial.gate(out / "trials.csv").exit_code == 1
