"""The audit's false alarms on honest sets, and how its time grows with the number of items."""

import argparse
import random
import time

from benchmarks.targets import verdict
from tests.support.honest_items import honest_items
from wordtrial.datasets.audit import audit_items

SIZES = (5, 10, 20, 50, 100, 300, 1000)
LAYOUTS = {"one task": (1, 1), "seven tasks": (7, 1), "clusters of five": (1, 5)}
MOST_FALSE_ALARMS = 0.05
MOST_GROWTH = 15  # in time, for ten times the items


def false_alarms(sets):
    rng = random.Random(0)
    for layout, (tasks, twins) in LAYOUTS.items():
        rates = [
            sum(bool(audit_items(honest_items(size, rng, tasks, twins))) for _ in range(sets))
            / sets
            for size in SIZES
        ]
        shown = ", ".join(f"{size}: {rate:.1%}" for size, rate in zip(SIZES, rates, strict=True))
        print(f"False alarms, {layout}, by size: {shown}")
        print(f"  at most {MOST_FALSE_ALARMS:.0%}: {verdict(max(rates) <= MOST_FALSE_ALARMS)}")


def seconds(size):
    items = honest_items(size, random.Random(0), tasks=7)
    start = time.process_time()
    audit_items(items)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000, help="honest sets of each size")
    parser.add_argument("--items", type=int, default=100_000, help="items in the timed audit")
    options = parser.parse_args()
    false_alarms(options.sets)
    small, large = seconds(options.items // 10), seconds(options.items)
    print(f"{options.items:,} items: {large:.1f} CPU s, {large / small:.1f} times that of a tenth")
    print(f"  at most {MOST_GROWTH} times: {verdict(large / small <= MOST_GROWTH)}")


if __name__ == "__main__":
    main()
