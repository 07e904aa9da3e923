"""The tasks. Inspect imports this package to find them as `wordtrial/NAME`."""

from wordtrial.evals import catalogue  # noqa: F401 (it registers the descriptions)
from wordtrial.evals.custom import custom
from wordtrial.evals.factual_recall import factual_recall
from wordtrial.evals.gsm8k import gsm8k
from wordtrial.evals.musr import musr
from wordtrial.evals.reasoning import (
    analogical_reasoning,
    causal_reasoning,
    classification,
    epistemic_calibration,
    ethical_dilemmas,
    math_word_problems,
    syllogisms,
)

__all__ = [
    "analogical_reasoning",
    "causal_reasoning",
    "classification",
    "custom",
    "epistemic_calibration",
    "ethical_dilemmas",
    "factual_recall",
    "gsm8k",
    "math_word_problems",
    "musr",
    "syllogisms",
]
