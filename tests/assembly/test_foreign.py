import pytest

from tests.support.evaluate import evaluate, records
from tests.support.studies import run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.assembly import TrialSettings, foreign_task
from wordtrial.conditions import load_arm
from wordtrial.errors import InputError

TASKS = """
from inspect_ai import Epochs, Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, includes, match, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, solver, system_message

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
"""


@pytest.fixture
def build(tmp_path):
    (tmp_path / "theirs.py").write_text(TASKS)

    def build(name, condition="neutral_ban", score=None, args=None, **settings):
        arm, settings = load_arm(condition), TrialSettings(**settings)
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


def test_a_solver_that_drops_the_condition_fails_and_does_not_pass_for_a_treatment(
    build, server, tmp_path
):
    log = evaluate(build("detached"), tmp_path / "logs")
    assert log.status == "error"
    assert "never reached" in log.error.message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "agentic", "condition": "e_prime"}, "retries: 0"),
        ({"name": "agentic", "temperatures": [0, 0.7]}, "cannot mix temperatures"),
        ({"name": "agentic", "condition": "anglish"}, "cannot be rewritten"),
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
