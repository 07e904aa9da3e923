"""The rates that Inspect's summary shows beside accuracy."""

from inspect_ai.scorer import Metric, SampleScore, metric


@metric(scores="unreduced")
def answer_rate() -> Metric:
    """The share of first attempts from which an answer could be read."""
    return _share_not_false("answered")


@metric(scores="unreduced")
def compliance_rate() -> Metric:
    """The share of first attempts that broke no ban of their arm."""
    return _share_not_false("compliant")


def _share_not_false(key: str) -> Metric:
    def compute(scores: list[SampleScore]) -> float:
        flags = [(sample.score.metadata or {})[key] is not False for sample in scores]
        return sum(flags) / len(flags) if flags else float("nan")

    return compute
