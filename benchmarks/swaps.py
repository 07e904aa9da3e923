"""How much the built-in swap tables change the MuSR mysteries, and how many rewrites pass.

python -m benchmarks.swaps
"""

import os
from pathlib import Path
from statistics import median

from benchmarks.targets import verdict
from wordtrial.conditions import load_arm
from wordtrial.datasets.gsm8k import gsm8k_items
from wordtrial.datasets.musr import musr_items
from wordtrial.datasets.own.sources import file_items
from wordtrial.datasets.rewrite_measures import words_changed
from wordtrial.rewriting.rewriter import TableRewriter

MIN_CHANGED = 0.04
MIN_PASSED = 0.9


def measured(name, items):
    made = TableRewriter(load_arm(name).rewriting.rewrite).attempts({i.id: (i, 0) for i in items})
    changed = median(words_changed(i.rewritable, made[i.id][0].text) for i in items)
    return changed, sum(not attempts[0].faults for attempts in made.values()) / len(items)


def main() -> None:
    data = Path(os.environ["WORDTRIAL_REFERENCE_DATA"])
    mysteries = musr_items(file=data / "musr" / "murder_mystery.csv")
    others = {
        name: musr_items(file=data / "musr" / f"{name}.csv")
        for name in ("object_placements", "team_allocation")
    }
    others["GSM8K"] = gsm8k_items(file=data / "gsm8k" / "test.jsonl")
    columns = {"question": "1", "choices": "2+3+4+5", "answer": "6"}
    others["MMLU"] = file_items(data / "items" / "mmlu_moral_disputes.csv", columns=columns)
    for name in ("anglish_swap", "classical_swap"):
        changed, passed = measured(name, mysteries)
        print(
            f"{name}: {changed:.2%} of the words change at the median "
            f"({verdict(changed >= MIN_CHANGED)}), and {passed:.1%} of {len(mysteries)} rewrites "
            f"pass ({verdict(passed >= MIN_PASSED)})"
        )
        for task, items in others.items():
            changed, passed = measured(name, items)
            print(f"  {task}: {changed:.2%} change, and {passed:.1%} of {len(items):,} pass")


if __name__ == "__main__":
    main()
