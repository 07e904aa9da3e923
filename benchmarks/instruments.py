"""CPU time of all that is done to a reply: both readings of its answer, compliance and style.

python -m benchmarks.instruments [--bytes 1000000]

The typical replies are real ones from WORDTRIAL_REFERENCE_DATA, or else a written sample.
"""

import argparse
import json
import os
import statistics
import time
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.targets import verdict
from wordtrial.language import Ban, builtin_ban, words
from wordtrial.scorers.answers import extract_answer
from wordtrial.scorers.reading import reply_measures

TARGET_MS = 2.0
REPLY_WORDS = 400
GROWTH = 10  # the large text is this many times the small one
LINEAR_SLACK = 2  # linear growth gives a ratio of 1 in time per byte, and quadratic gives GROWTH
CHOICES = ["the gardener", "the butler", "both of them", "neither of them"]
SAMPLE = """## Step 1: Weigh the options

- **Option A** is quite weak, because it ignores the gardener's alibi. It isn't just a detail.
- **Option B** has more support: the butler had a key, and he's been seen there at 9 AM.

One might argue that a key proves little. However, the timing suggests that he probably used it.

"""
PATHOLOGICAL = {
    "asterisks": "*",
    "underscores": "_",
    "one endless line": "the answer is not just A but maybe B and it's been very ",
    "one endless word": "a",
    "spaces": " ",
    "line ends": "\n",
    "full stops": ". ",
    "initials": "A. B. ",
    "digits": "1,",
    "apostrophes": "it's'd'",
    "open brackets": "\\boxed{(",
    "think tags": "<think></think><think ",
    "answer lines": "ANSWER: A\n",
    "unclosed gaps": "not just ",
    "ordinary prose": SAMPLE,
}


def long_lists():
    made_up = ["".join(letters) + "ly" for letters in islice(product("bdgkmnprst", repeat=3), 999)]
    return [
        Ban(words=[*made_up, "answer"]),
        Ban(phrases=[f"not just ... {word}" for word in [*made_up, "but"]]),
    ]


def instruments(text, bans, kind="choice", choices=CHOICES):
    for method in ("default", "paper"):
        extract_answer(text, kind, choices=choices, method=method)
    reply_measures(text, bans)


def seconds(repeats, *arguments):
    """The least CPU time of several runs, which leaves out other work on the machine."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        instruments(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def typical_replies(count):
    """Replies of about 400 words, each with its kind of answer and its choices."""
    path = Path(os.environ.get("WORDTRIAL_REFERENCE_DATA", ""), "responses", "chat.jsonl")
    if not path.is_file():
        text = SAMPLE * (REPLY_WORDS // len(words(SAMPLE))) + "ANSWER: B"
        return "a written sample", [(text, "choice", CHOICES)]
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    rows.sort(key=lambda row: abs(len(words(row["response"])) - REPLY_WORDS))
    replies = [(row["response"], row["kind"], row["choices"]) for row in rows[:count]]
    return f"{len(replies)} real replies", replies


def report_typical(count):
    source, replies = typical_replies(count)
    print(f"Milliseconds per {REPLY_WORDS} words, median of {source}:")
    arms = {
        "control": [],
        "e_prime": [builtin_ban("e_prime")],
        "1,000 words and 1,000 gapped phrases": long_lists(),
    }
    slowest = 0
    for name, bans in arms.items():
        instruments(SAMPLE, bans)  # imports and compiled lists are paid for once per process
        median = statistics.median(
            seconds(1, text, bans, kind, choices) * 1000 * REPLY_WORDS / len(words(text))
            for text, kind, choices in replies
        )
        slowest = max(slowest, median)
        print(f"  {name:40}{median:8.2f}")
    print(f"{verdict(slowest <= TARGET_MS)}: at most {TARGET_MS:g} ms in every arm")


def report_growth(size):
    bans = [builtin_ban("e_prime"), Ban(punctuation=["*", "—"]), *long_lists()]
    print(f"\nSeconds for {size // GROWTH:,} and {size:,} characters, and the ratio per character:")
    worst = 0
    for name, unit in PATHOLOGICAL.items():
        small, large = ("".join(islice(cycle(unit), length)) for length in (size // GROWTH, size))
        short, long = seconds(3, small, bans), seconds(2, large, bans)
        ratio = long / short / GROWTH
        worst = max(worst, ratio)
        print(f"  {name:22}{short:8.3f}{long:8.3f}{ratio:8.2f}")
    print(f"{verdict(worst <= LINEAR_SLACK)}: linear growth (no ratio above {LINEAR_SLACK})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--bytes", type=int, default=1_000_000, help="the longest reply")
    parser.add_argument("--replies", type=int, default=60, help="how many typical replies")
    options = parser.parse_args()
    report_typical(options.replies)
    report_growth(options.bytes)


if __name__ == "__main__":
    main()
