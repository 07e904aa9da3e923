"""Every task's description. A task that is listed here can be named in a study."""

from wordtrial.evals.custom import CUSTOM
from wordtrial.evals.factual_recall import FACTUAL_RECALL
from wordtrial.evals.gsm8k import GSM8K
from wordtrial.evals.musr import MUSR
from wordtrial.evals.reasoning import REASONING

TASKS = {task.name: task for task in (*REASONING.values(), FACTUAL_RECALL, MUSR, GSM8K, CUSTOM)}
