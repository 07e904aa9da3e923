"""Reading what Inspect really writes, from a scripted server's replies."""

import inspect_ai
from inspect_ai.model import get_model

from wordtrial.analysis import compare, read_trials
from wordtrial.analysis.loading import read_replies
from wordtrial.assembly import TrialSettings, foreign_task, trial_task
from wordtrial.conditions import load_arm
from wordtrial.datasets.item import Item

THEIR_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes

@task
def capitals():
    samples = [Sample(input=f"Capital {n}?", target="Paris") for n in range(2)]
    return Task(dataset=samples, scorer=includes())
"""


def run(tasks, folder, **options):
    # A remembered model would still point at an earlier test's server.
    model = get_model("openai/gpt-4o", memoize=False)
    inspect_ai.eval(tasks, model, log_dir=str(folder), display="none", max_retries=0, **options)


def test_the_first_attempt_is_the_one_analysed_and_shown(server, tmp_path):
    first = "It is clear. " * 200 + "\nANSWER: 1"
    server.script = lambda request: first if request.attempt == 1 else "Add them.\nANSWER: 2"
    item = Item(id="a:07", task="sums", kind="number", question="1 + 1?", answer="2")
    arm, settings = load_arm("e_prime").with_retries(1), TrialSettings(temperatures=(0, 0.7))
    run(trial_task("custom", [item], arm, settings), tmp_path)

    trials = read_trials(tmp_path, responses=True)

    shown = ["task", "item", "trial", "correct", "final_correct", "retries", "response"]
    assert trials[shown].to_numpy().tolist() == [
        ["sums", "a:07", n, 0, 1, 1, first] for n in (1, 2)
    ]


def test_another_packages_task(server, tmp_path):
    (tmp_path / "theirs.py").write_text(THEIR_TASK)
    server.script = lambda request: "Rome" if request.system else "Paris"
    tasks = [
        foreign_task("theirs.py@capitals", load_arm(name), TrialSettings(), base=tmp_path)
        for name in ("control", "neutral_ban")
    ]
    run(tasks, tmp_path / "logs", log_format="json")

    trials = read_trials(tmp_path / "logs")

    assert compare(trials).loc[0, ["effect_pp", "items"]].tolist() == [-100, 2]
    replies = read_replies(trials.tail(1))
    assert replies[["user_message", "response"]].to_numpy().tolist() == [["Capital 1?", "Rome"]]
