"""Wordings, factors and placebos, from the study file to the report."""

import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from typer.testing import CliRunner

import wordtrial
from tests.support.studies import number_in, write_study
from wordtrial.analysis.report import write_report
from wordtrial.cli import app
from wordtrial.conditions import load_arm
from wordtrial.conditions.condition import builtin_condition
from wordtrial.conditions.placebo import neutral_text
from wordtrial.datasets.order import dealt, places
from wordtrial.language import builtin_ban
from wordtrial.rewriting.paraphrases import faults_of

RULES = [f"Rule {letter}." for letter in "ABCDEFGH"]


def write(folder, **conditions):
    for name, content in conditions.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(content))


def run(folder, items, **keys):
    study = write_study(folder, items, temperatures=[0], **keys)
    return wordtrial.run(study, log_dir=folder / "out")


def answer(request, is_right):
    return f"ANSWER: {number_in(request) + is_right}"


def table(folder, name):
    return pd.read_csv(folder / f"out/report/tables/{name}.csv")


@pytest.mark.parametrize("count", [3, 8])
def test_any_prefix_of_a_run_has_each_wording_equally_often(count):
    items = [(task, f"c{n // 2}") for task in "ab" for n in range(50)]
    numbers, order = dict(zip(items, dealt(7, items, count), strict=True)), places(7, items)
    assert np.ptp(np.bincount(list(numbers.values()))) <= 1
    for task in "ab":
        in_order = [numbers[name] for name in sorted(order, key=order.get) if name[0] == task]
        for length in range(count, len(in_order)):
            assert np.ptp(np.bincount(in_order[:length], minlength=count)) <= 1
    assert dealt(8, items, count) != dealt(7, items, count)


def test_a_lucky_wording_is_shown_and_is_no_verdict_on_the_rule(server, tmp_path):
    write(tmp_path, rule={"wordings": RULES})
    server.script = lambda r: answer(r, "Rule C" in r.system or number_in(r) % 4 == 0)
    result = run(tmp_path, 160, conditions=["control", "rule.yaml"])
    sent = Counter(request.system.rpartition("\n")[2] for request in server.requests)
    assert [sent[rule] for rule in RULES] == [20] * 8 and len(server.requests) == 320
    (effect,) = result.effects.itertuples()
    assert (effect.verdict, effect.wordings) == ("inconclusive", 8)
    assert effect.wording_sd_pp > 15
    each = table(tmp_path, "effects_by_wording").set_index("text")["effect_pp"]
    assert each["Rule C."] > 50 and (each.drop("Rule C.") == 0).all()
    from_one_text = wordtrial.gate(result.trials.drop(columns="wording"))
    assert from_one_text.effects["verdict"].iloc[0] == "helps"
    run(tmp_path, 160, conditions=["control", "rule.yaml"])
    assert len(server.requests) == 320


def test_both_arms_may_list_prompt_files_with_variables(server, tmp_path):
    for name in ("a1", "a2", "b1", "b2"):
        (tmp_path / f"{name}.txt").write_text(f"{name.upper()[0] * int(name[1])}: {{{{question}}}}")
    write(tmp_path, old={"wordings": ["a1.txt", "a2.txt"]}, new={"wordings": ["b1.txt", "b2.txt"]})
    server.script = lambda request: answer(request, True)
    result = run(tmp_path, 6, conditions=["old.yaml", "new.yaml"], baseline="old")
    openings = Counter(request.user.partition(": What is")[0] for request in server.requests)
    assert openings == {"A": 3, "AA": 3, "B": 3, "BB": 3}
    assert (result.trials.groupby("item")["wording"].nunique() == 1).all()
    assert "about these 2 wordings only" in " ".join(result.report.verdicts)


def test_another_packages_task_takes_wordings_too(server, tmp_path):
    (tmp_path / "theirs.py").write_text(
        "from inspect_ai import Task, task\n"
        "from inspect_ai.dataset import Sample\n"
        "from inspect_ai.scorer import includes\n"
        "@task\n"
        "def sums():\n"
        "    samples = [Sample(f'{n} plus 1?', target=str(n + 1)) for n in range(8)]\n"
        "    return Task(samples, scorer=includes())\n"
    )
    write(tmp_path, rule={"wordings": RULES[:4]})
    server.script = lambda request: answer(request, request.system == "Rule B.")
    result = run(tmp_path, 0, conditions=["control", "rule.yaml"], tasks=["theirs.py@sums"])
    own = result.trials[result.trials["condition"] == "rule"]
    assert dict(own.groupby("wording")["correct"].sum()) == {"1": 0, "2": 2, "3": 0, "4": 0}


@pytest.mark.parametrize(
    ("condition", "keys", "cause"),
    [
        ({"wordings": ["A.", "B.", "A."]}, {}, "wordings 1 and 3 are the same"),
        ({"wordings": RULES, "instruction": "Z."}, {}, "replace `instruction`"),
        ({"wordings": RULES}, {}, "8 wordings for 4 independent items"),
        ({"wordings": RULES[:2]}, {"scope": "cases"}, "cannot go with the cases scope"),
        ({"instruction": "Z.", "paraphrases": 2}, {}, "name one `translator`"),
        ({"wordings": ["A.", "Use {{tone}}."]}, {}, "variable 'tone'"),
    ],
)
def test_wordings_that_cannot_work_are_refused_before_any_call(
    server, tmp_path, condition, keys, cause
):
    write(tmp_path, rule=condition)
    with pytest.raises(wordtrial.InputError, match=cause):
        run(tmp_path, 4, conditions=["control", "rule.yaml"], **keys)
    assert not server.requests


@pytest.mark.parametrize("name", ["e_prime", "no_have", "neutral_ban", "placebo_ban"])
def test_each_builtin_ban_has_eight_wordings_that_list_its_words(name):
    arm = load_arm(f"{name}_wordings")
    assert arm.bans == (builtin_ban(name),) and arm.retries == builtin_condition(name).retries
    texts = {one.instructions() for one in arm.wordings}
    assert len(texts) == 8
    assert all(f'"{word}"' in text for text in texts for word in builtin_ban(name).words)


def test_paraphrases_are_checked_frozen_and_dealt(server, tmp_path):
    write(tmp_path, rule={"ban": ["delve"], "paraphrases": 4})

    def script(request):
        if request.model == "gpt-4o":
            return answer(request, True)
        seed, is_first_try = request.body["seed"] - 42, len(request.messages) == 2
        word = "anything" if seed == 2 and is_first_try else "delve"
        how = ["kindly", "simply", "always", "always", "firmly"][seed - 1]
        return f"You must {how} keep the word {word} out of your response, and not discuss this."

    server.script = script
    keys = {"conditions": ["control", "rule.yaml"], "translator": "openai/gpt-4o-mini"}
    result = run(tmp_path, 8, **keys)
    sent = {r.system.rpartition("\n")[2] for r in server.requests if "delve" in r.system}
    assert {text.split()[2] for text in sent} == {"kindly", "simply", "always", "firmly"}
    assert result.effects["wordings"].iloc[0] == 4 and len(server.requests) == 6 + 16
    (frozen,) = (tmp_path / "out/rewrites").glob("*.wordings.yaml")
    assert {one.instructions() for one in load_arm(str(frozen)).wordings} == sent
    server.script = None
    assert run(tmp_path, 8, **keys).complete and len(server.requests) == 22


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('For {{user}}, use 3 steps and no "just". Close with ANSWER: X.', None),
        ('For the user, use 3 steps and no "just". Close with ANSWER: X.', "variables"),
        ('For {{user}}, use 3 steps and no "adjust". Close with ANSWER: X.', "banned words"),
        ('For {{user}}, use 3 steps and no "just". Close with the answer.', "answer line"),
        ('For {{user}}, use 4 steps and no "just". Close with ANSWER: X.', "numbers"),
        ('Help {{user}} in 3 steps; never write "just"; end with ANSWER: X', "changed"),
    ],
)
def test_a_paraphrase_keeps_what_must_stay(text, fault):
    source = 'Help {{user}} in 3 steps. Never write "just". End with ANSWER: X.'
    assert [name for name, _ in faults_of(text, source, ["just"])] == ([fault] if fault else [])


@pytest.fixture
def crossed(server, tmp_path):
    """`steps` gains 30 points. `role` gains 20 only where the tone is rude."""
    texts = {"steps": "Use steps.", "role": "Be an expert.", "rude": "Hurry, fool."}
    write(tmp_path, **{name: {"instruction": text} for name, text in texts.items()})

    def script(request):
        steps, role, rude = (text in request.system for text in texts.values())
        place = number_in(request) % 10
        return answer(request, place < 3 or (steps and place < 6) or (role and rude and place > 7))

    server.script = script
    return {
        "format": ["control", "steps.yaml"],
        "role": ["control", "role.yaml"],
        "tone": {"calm": "control", "rude": "rude.yaml"},
    }


def test_a_planted_main_effect_and_interaction_lead_the_report(crossed, tmp_path):
    primary = [[["role+rude", "role+rude+steps"], "tone=calm"]]
    result = run(tmp_path, 60, conditions=None, factors=crossed, primary=primary)
    found = table(tmp_path, "factor_effects").set_index("term")
    assert dict(found["effect_pp"].round(6)) == {
        "format": 30,
        "role": 10,
        "tone": 10,
        "format:role": 0,
        "format:tone": 0,
        "role:tone": 20,
    }
    assert set(found.index[found["verdict"] == "helps"]) == {"format", "role", "tone", "role:tone"}
    said = result.report.verdicts
    assert said[0].startswith("format=steps helps, by 30.0 points") and "depends" not in said[0]
    assert "depends on tone: 0.0 points at tone=calm, +20.0 points at tone=rude" in said[1]
    assert "role=role with tone=rude gives 20.0 points more than the sum" in said[3]
    pooled = table(tmp_path, "planned_contrasts").iloc[0]
    assert (round(pooled["effect_pp"], 6), pooled["status"]) == (20, "planned")
    data = json.loads((tmp_path / "out/report/summary.json").read_text())
    assert [term["status"] for term in data["factors"]] == ["planned"] * 4
    assert len(data["arms"]) == 7 and not result.report.failures
    again = write_report(tmp_path / "out/report/trials.csv", tmp_path / "again")
    assert list(again.tables["factor_effects"]["effect_pp"]) == pytest.approx(found["effect_pp"])


def test_plan_gives_main_effects_more_power_than_arms_and_interactions(crossed, tmp_path):
    study = write_study(tmp_path, 400, conditions=None, factors=crossed)
    output = CliRunner().invoke(app, ["plan", str(study)], catch_exceptions=False).output
    arm, main, both = (
        float(re.search(rf"{start}: ([\d.]+) points", output)[1])
        for start in ("power", "  format", "format:role")
    )
    assert main < 0.7 * arm and 1.5 * main < both


def crossed_table(rng, items=300):
    cells = pd.MultiIndex.from_product(
        [range(items), ["none", "expert"], ["plain", "json"], ["neutral", "polite", "rude"]],
        names=["item", "Role", "format", "tone"],
    ).to_frame(index=False)
    gain = 0.08 * (cells["format"] == "json") - 0.05 * (cells["tone"] == "rude")
    ease = rng.uniform(0.2, 0.8, items)[cells["item"]]
    return cells.assign(correct=1 * (rng.random(len(cells)) < ease + gain)).iloc[::-1]


def test_a_tables_factors_agree_with_a_clustered_regression(tmp_path):
    trials = crossed_table(np.random.default_rng(3))
    trials.to_csv(tmp_path / "table.csv", index=False)
    report = write_report(
        tmp_path / "table.csv", tmp_path / "out", factors=["Role", "format", "tone"]
    )
    found = report.tables["factor_effects"].set_index(["term", "level"])
    assert len(found) == 4 + 5 and report.tables["warnings"].empty
    signs = trials.assign(
        expert=(trials["Role"] == "expert") - 0.5,
        json=(trials["format"] == "json") - 0.5,
        **{tone: (trials["tone"] == tone) - 1 / 3 for tone in ("polite", "rude")},
    )
    model = smf.ols("correct ~ expert * json * (polite + rude)", signs)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": signs["item"]})
    for (_, level), row in found.iterrows():
        assert row["effect_pp"] == pytest.approx(100 * fit.params[level])
        assert row["se_pp"] == pytest.approx(100 * fit.bse[level], rel=0.01)


def test_the_gate_takes_a_tables_factors(tmp_path):
    trials = crossed_table(np.random.default_rng(3))
    trials.loc[trials["tone"] == "rude", "correct"] = 0
    trials.to_csv(tmp_path / "table.csv", index=False)
    factors = [word for name in ("Role", "format", "tone") for word in ("--factor", name)]
    result = CliRunner().invoke(app, ["gate", str(tmp_path / "table.csv"), *factors])
    assert result.exit_code == 1 and "rude" in result.output.splitlines()[-1]


def test_a_combination_that_collapses_is_named_first(tmp_path):
    trials = crossed_table(np.random.default_rng(3))
    is_hit = trials.eval("Role == 'expert' and format == 'plain' and tone == 'polite'")
    trials.assign(correct=trials["correct"].mask(is_hit, 0)).to_csv(tmp_path / "t.csv", index=False)
    write_report(tmp_path / "t.csv", tmp_path / "out", factors=["Role", "format", "tone"])
    first = (tmp_path / "out/summary.md").read_text().splitlines()[0]
    assert "hurts most is expert/plain/polite: " in first


def test_unequal_repeats_and_a_missing_arm_confound_no_main_effect(tmp_path):
    cells = [
        ("none", "plain", 1),
        ("none", "json", 1),
        ("expert", "plain", 1),
        ("expert", "json", 9),
    ]
    cells.append(("teacher", "json", 1))
    rows = [
        {"item": item, "role": role, "format": form, "correct": int(form == "json" or item % 2)}
        for role, form, repeats in cells
        for item in list(range(40)) * repeats
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "table.csv", index=False)
    report = write_report(tmp_path / "table.csv", tmp_path / "out", factors=["role", "format"])
    effects = report.tables["factor_effects"].set_index("level")["effect_pp"]
    assert dict(effects) == {"expert": 0, "teacher": 0, "json": 50, "expert:json": 0}


@pytest.mark.parametrize("words", [1, 3, 7, 12, 30, 200])
def test_neutral_text_is_as_long_as_the_instruction(words):
    text = " ".join(("Check every step of your answer with great care. " * 30).split()[:words])
    neutral = neutral_text(text)
    assert abs(len(neutral.split()) - words) <= max(1, words / 20)
    assert abs(len(neutral) - len(text)) <= max(5, len(text) / 10)


def test_a_placebo_stands_where_the_instruction_or_the_added_passage_does(server, tmp_path):
    (tmp_path / "old.txt").write_text("You add numbers.\n\n- Be brief.\n- Be kind.")
    added = "Check the sum twice before you answer it."
    (tmp_path / "new.txt").write_text(f"You add numbers.\n\n- Be brief.\n- {added}\n- Be kind.")
    write(tmp_path, rule={"instruction": added})
    arms = ["old.txt", "new.txt", "placebo:new.txt", "old.txt+placebo:rule.yaml"]
    server.script = lambda request: answer(request, True)
    result = run(tmp_path, 1, conditions=arms, baseline="old", primary=[["new", "placebo:new.txt"]])
    assert set(result.effects["condition"]) == {"new", "new_placebo", "old+rule_placebo"}
    pattern = r"You add numbers\.\n\n- Be brief\.\n(?:- (.+)\n- Be kind\.|- Be kind\.\n\n(.+))"
    found = (re.fullmatch(pattern, request.system) for request in server.requests)
    neutral = [one[1] or one[2] for one in found if one and added not in one[0]]
    assert len(neutral) == 2 and all(abs(len(text) - len(added)) <= 5 for text in neutral)
    with pytest.raises(wordtrial.InputError, match="cannot be the baseline"):
        load_arm(f"placebo:{tmp_path}/new.txt")
