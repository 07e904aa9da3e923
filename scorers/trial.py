"""The scorers: a trial's attempts become a score with a flat `TrialRecord`."""

from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from wordtrial.scorers.metrics import answer_rate, compliance_rate
from wordtrial.scorers.reading import Question, score_trial


@scorer(metrics=[accuracy(), stderr(cluster="cluster"), answer_rate(), compliance_rate()])
def trial_scorer() -> Scorer:
    """Score the first attempt. A reply with no readable answer is wrong."""

    async def score(state: TaskState, target: Target) -> Score:
        choices = [choice.value for choice in state.choices]
        question = Question(state.metadata["kind"], choices, target.text)
        return score_trial(dict(state.store.items()), state.epoch, question)

    return score


@scorer(metrics=[compliance_rate()])
def compliance_scorer() -> Scorer:
    """Measure the reply to another package's task, whose own scorer judges the answer."""

    async def score(state: TaskState, target: Target) -> Score:
        return score_trial(dict(state.store.items()), state.epoch, question=None)

    return score
