"""Precision and recall of the checks for "be" and "have", against a treebank's labels.

    WORDTRIAL_REFERENCE_DATA=... python -m benchmarks.compliance

The labels are those of Universal Dependencies English EWT (CC BY-SA 4.0), by its contributors.
"""

import argparse
import json
import os
import re
import sys
from pathlib import Path

from benchmarks.targets import verdict
from wordtrial.language import builtin_ban, find_violations

TARGET = 0.99
BANS = {"be": "e_prime", "have": "no_have"}


def checker(method):
    def spans(text, ban):
        return [(hit.start, hit.end) for hit in find_violations(text, ban, method=method)]

    return spans


def word_list(text, ban):
    listed = "|".join(sorted(builtin_ban(ban).words, key=len, reverse=True))
    return [hit.span() for hit in re.finditer(rf"\b(?:{listed})\b", text, re.IGNORECASE)]


CHECKERS = {"ours": checker("default"), "paper's": checker("paper"), "word list": word_list}


def overlapping(spans, others):
    """How many of `spans` touch one of `others`. The treebank marks only the "is" of "isn't"."""
    return sum(any(start < b and a < end for a, b in others) for start, end in spans)


def accuracy(rows, verb, find):
    """(right, total) for precision and recall, per sentence and then per word."""
    pairs = [(find(row["text"], BANS[verb]), row[verb]) for row in rows]
    both = sum(bool(found and labelled) for found, labelled in pairs)
    return [
        (both, sum(bool(found) for found, _ in pairs)),
        (both, sum(bool(labelled) for _, labelled in pairs)),
        (sum(overlapping(*pair) for pair in pairs), sum(len(found) for found, _ in pairs)),
        (sum(overlapping(b, a) for a, b in pairs), sum(len(labelled) for _, labelled in pairs)),
    ]


def share(right, total):
    return f"{right / total:.1%} ({right}/{total})" if total else "none"


def report(name, rows):
    print(f"{name}: {len(rows):,} sentences")
    headings = ["sentence precision", "sentence recall", "word precision", "word recall"]
    print(" " * 16 + "".join(f"{heading:>21}" for heading in headings))
    verdicts = []
    for verb in BANS:
        for label, find in CHECKERS.items():
            counts = accuracy(rows, verb, find)
            print(f"{verb:6}{label:10}" + "".join(f"{share(*each):>21}" for each in counts))
            if label == "ours":
                met = all(total and right / total >= TARGET for right, total in counts[:2])
                verdicts.append((verb, met))
    for verb, met in verdicts:
        print(f"{verdict(met)}: {TARGET:.0%} precision and recall per sentence for {verb!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sentences", type=int, help="use only the first so many of each file")
    size = parser.parse_args().sentences
    folder = os.environ.get("WORDTRIAL_REFERENCE_DATA")
    files = sorted(Path(folder, "verbs").glob("*.jsonl")) if folder else []
    if not files:
        print("Skipped: WORDTRIAL_REFERENCE_DATA names no folder with verbs/.", file=sys.stderr)
    for path in files:
        with path.open(encoding="utf-8") as lines:
            report(path.name, [json.loads(line) for line in lines][:size])


if __name__ == "__main__":
    main()
