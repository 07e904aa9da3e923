import json

import pytest

from tests.support.evaluate import evaluate, records
from tests.support.studies import run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.analysis.loading import read_replies
from wordtrial.assembly import TrialSettings, foreign_task, sent_messages
from wordtrial.conditions import load_arm
from wordtrial.errors import InputError

TASKS = """
from inspect_ai import Epochs, Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ContentImage, get_model
from inspect_ai.scorer import Score, choice, includes, match, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, multiple_choice, solver, system_message

def samples():
    return [Sample(input="Capital of Peru?", target="Lima")]

@task
def judged():
    steps = [system_message("You are a geographer."), generate()]
    scorers = [includes(), model_graded_qa(partial_credit=True)]
    return Task(dataset=samples(), solver=steps, scorer=scorers)

@task
def agentic():
    return Task(dataset=samples(), solver=react(submit=False), scorer=match())

@scorer(metrics=[])
def errors():
    async def score(state, target):
        return Score(value={"spelling": 1, "grammar": 4})
    return score

@task
def marked():
    essays = [Sample(input=f"Essay {n}") for n in range(9)]
    return Task(essays, scorer=errors(), metrics={"*": [mean()]}, epochs=Epochs(1, "max"))

@task
def limited(system=False, **limits):
    steps = [system_message("Be exact.")] * system + [generate()]
    return Task(dataset=samples(), solver=steps, scorer=includes(), **limits)

@solver
def own_messages():
    async def solve(state, generate):
        state.output = await get_model().generate(state.input_text)
        return state
    return solve

@task
def detached():
    return Task(dataset=samples(), solver=own_messages(), scorer=match())

@task
def quiz():
    asked = [f"How much does the shop take for {n} pens?" for n in (2, 3)]
    rows = [Sample(q, ["Little", "Lots"], "A", metadata={"variant": "x"}) for q in asked]
    return Task(rows, solver=multiple_choice(), scorer=choice())

@task
def chat():
    turns = [ChatMessageUser(content="Hi."), ChatMessageAssistant(content="Hello.")]
    return Task([Sample([*turns, ChatMessageUser(content="Why?")])], scorer=match())

@task
def picture():
    shown = ChatMessageUser(content=[ContentImage(image="data:image/png;base64,AAAA")])
    return Task([Sample([shown])], scorer=match())
"""
CONDITIONS = {
    "polite.yaml": "template: 'Please: {input}'",
    "shots.yaml": "examples: {user: 'Capital of Chad?', assistant: N'Djamena}",
    "narrow.yaml": "settings: {top_p: 0.5}",
    "silent.yaml": "answer_request: false",
    "mine.txt": "Be brief.",
    "formal.yaml": "rewrite: Make it formal.",
}


@pytest.fixture
def build(tmp_path):
    (tmp_path / "theirs.py").write_text(TASKS)
    for name, text in CONDITIONS.items():
        (tmp_path / name).write_text(text)

    def build(name, condition="neutral_ban", score=None, args=None, **settings):
        arm, settings = load_arm(condition, tmp_path), TrialSettings(**settings)
        spec = f"theirs.py@{name}"
        return foreign_task(spec, arm, settings, base=tmp_path, score=score, args=args)

    return build


def test_it_keeps_its_system_message_and_scorer_and_the_judge_is_not_checked(
    build, server, tmp_path
):
    judgement = "Very, very close, really.\nGRADE: P"
    server.script = lambda request: "Just Lima." if request.system else judgement
    log = evaluate(build("judged", score="model_graded_qa"), tmp_path / "logs")
    instructions = load_arm("neutral_ban").instructions()
    assert server.requests[0].texts("system") == [f"You are a geographer.\n\n{instructions}"]
    assert (records(log)[0]["violations"], records(log)[0]["output_tokens"]) == (1, 2)
    (trial,) = read_trials(tmp_path / "logs").itertuples()
    assert (trial.task, trial.condition, trial.correct) == ("judged", "neutral_ban", 0.5)


def test_its_control_is_the_task_as_it_was(build, server, tmp_path):
    evaluate(build("judged", "control", "includes"), tmp_path / "logs")
    assert server.requests[0].texts("system") == ["You are a geographer."]
    assert "temperature" not in server.requests[0].body


def test_an_agent_gets_the_condition_too(build, server, tmp_path):
    log = evaluate(build("agentic", temperatures=[0.5, 0.5]), tmp_path / "logs")
    assert log.status == "success"
    assert [(r.body["temperature"], '"very"' in r.system) for r in server.requests] == [
        (0.5, True)
    ] * 2


@pytest.mark.parametrize(
    ("args", "correct", "violations"),
    [
        ({"message_limit": 2}, 1, 1),
        ({"message_limit": 2, "system": True}, 0, 0),
        ({"token_limit": 1}, 0, 1),
    ],
)
def test_a_limit_binds_as_in_the_control_and_its_trial_counts(
    build, server, tmp_path, args, correct, violations
):
    server.script = lambda request: "Just Lima."
    evaluate(build("limited", args=args), tmp_path / "logs")
    (trial,) = read_trials(tmp_path / "logs").itertuples()
    assert (trial.correct, trial.violations) == (correct, violations)


@pytest.mark.parametrize("condition", ["neutral_ban", "polite.yaml", "shots.yaml", "narrow.yaml"])
def test_a_solver_that_drops_the_condition_fails_and_does_not_pass_for_a_treatment(
    build, server, tmp_path, condition
):
    log = evaluate(build("detached", condition), tmp_path / "logs")
    assert "never reached" in log.samples[0].error.message


def test_an_arm_changes_the_whole_request_and_nothing_of_the_judges(build, server, tmp_path):
    task = build("judged", "mine.txt+polite.yaml+shots.yaml+narrow.yaml", "model_graded_qa")
    evaluate(task, tmp_path / "logs")
    asked, judged = server.requests
    turns = ["Capital of Chad?", "N'Djamena", "Please: Capital of Peru?"]
    assert [m["content"] for m in asked.messages] == ["Be brief.\n\nYou are a geographer.", *turns]
    assert [m.text for m in sent_messages(task, task.dataset[0])] == ["Be brief.", *turns]
    assert (asked.body["top_p"], judged.body.get("top_p")) == (0.5, None)
    assert "Please:" not in judged.user


def test_examples_use_up_none_of_the_tasks_messages(build, server, tmp_path):
    server.script = lambda request: "Lima."
    evaluate(build("limited", "shots.yaml+mine.txt", args={"message_limit": 2}), tmp_path / "logs")
    assert read_trials(tmp_path / "logs")["correct"].tolist() == [1]


def test_rewritten_and_wrapped_samples_pair_with_their_originals(build, server, tmp_path):
    def script(request):
        if request.model == "gpt-4.1":
            count = 2 if "2 pens" in json.dumps(request.messages) else 3
            return f"How much does the store charge for {count} pens?"
        return "ANSWER: B" if "charge" in request.user else "ANSWER: A"

    server.script = script
    keys = {"tasks": ["theirs.py@quiz"], "temperatures": None, "translator": "openai/gpt-4.1"}
    study = write_study(tmp_path, conditions=["control", "formal.yaml", "polite.yaml"], **keys)
    assert run_study(study).code == 0
    trials = read_trials(tmp_path / "out")
    scores = trials.pivot_table("correct", "item", "condition").to_dict("list")
    assert scores == {"control": [1, 1], "formal": [0, 0], "polite": [1, 1]}
    rewritten = trials[(trials["condition"] == "formal") & (trials["item"] == "1")]
    assert rewritten["words_changed"].item() == pytest.approx(2 / 9, abs=0.01)
    (texts,) = read_replies(rewritten).itertuples()
    assert texts.source_text == "How much does the shop take for 2 pens?"
    assert "store charge for 2 pens?\n\nA) Little" in texts.user_message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "agentic", "condition": "e_prime"}, "retries: 0"),
        ({"name": "agentic", "temperatures": [0, 0.7]}, "cannot mix temperatures"),
        ({"name": "agentic", "condition": "silent.yaml"}, "Use a `template`"),
        ({"name": "chat", "condition": "polite.yaml"}, "sample 1 is a conversation"),
        ({"name": "picture", "condition": "polite.yaml"}, "sample 1 holds image content"),
        ({"name": "judged"}, "Pick one with `score`: includes, model_graded_qa"),
        ({"name": "judged", "score": "exact"}, "Unknown score"),
        ({"name": "juged"}, "Did you mean 'judged'"),
    ],
)
def test_what_cannot_apply_is_refused(build, arguments, cause):
    with pytest.raises(InputError, match=cause):
        build(**arguments)


def test_another_score_or_scale_is_read_from_the_same_trials(build, server, tmp_path):
    def scores(**keys):
        task = {"task": "theirs.py@marked", "count": 2, **keys}
        assert run_study(write_study(tmp_path, tasks=[task], temperatures=None)).code == 0
        return read_trials(tmp_path / "out")["correct"].tolist()

    with pytest.raises(InputError, match="score_range"):
        scores(score="errors.grammar")
    assert scores(score="errors.grammar", score_range=[5, 0]) == [0.2] * 4
    assert scores(score="errors.spelling", score_range=[5, 0]) == [0.8] * 4
    assert len(server.requests) == 4
