"""How a run fills its connections, what it writes, and how soon a large study starts.

These are targets of `python -m benchmarks.run`. The servers are on loopback, and scripted.
"""

import json
import random
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.targets import verdict
from tests.support.server import ScriptedServer
from tests.support.studies import answer_sum, run_study, running, write_study

CONNECTIONS = 10
CALL_SECONDS, SLOW_SECONDS, ONE_SLOW_IN = 1.5, 10.0, 50
LEAST_BUSY = 0.8
MOST_GROWTH = 1.25  # of the bytes written for each trial, in a study four times as large
MOST_START_SECONDS, MOST_MEGABYTES = 20, 1000


class Slow:
    """A script whose calls take time, and which notes when each began and ended."""

    def __init__(self, seed):
        self.spans, self.chance = [], random.Random(seed)

    def __call__(self, request):
        began = time.monotonic()
        time.sleep(SLOW_SECONDS if self.chance.random() < 1 / ONE_SLOW_IN else CALL_SECONDS)
        self.spans.append((began, time.monotonic()))
        return answer_sum(request)


def model_on(server, label):
    args = {"api_key": server.environment["OPENAI_API_KEY"]}
    url = server.environment["OPENAI_BASE_URL"]
    return {"model": "openai/gpt-4o", "label": label, "base_url": url, "args": args}


def busy_share(folder, endpoints, items, **keys):
    """Of all connections, from the first call until the last begins. Also the most in use."""
    with ExitStack() as stack:
        servers = [stack.enter_context(ScriptedServer(Slow(seed))) for seed in range(endpoints)]
        models = [model_on(server, f"model-{n}") for n, server in enumerate(servers)]
        study = write_study(folder, items, models=models, **keys)
        run_study(study, "--max-connections", CONNECTIONS)
    spans = [span for server in servers for span in server.script.spans]
    first, last = min(spans)[0], max(spans)[0]
    busy = sum(min(ended, last) - began for began, ended in spans)
    most = max(
        sum(began <= moment < ended for began, ended in server.script.spans)
        for server in servers
        for moment, _ in server.script.spans
    )
    return busy / (last - first) / (endpoints * CONNECTIONS), most, len(spans)


def report_busy(setting, share, most, calls):
    met = share >= LEAST_BUSY and most <= CONNECTIONS
    print(f"{setting}: {calls:,} calls, at most {most} at once on an endpoint")
    print(f"  {share:.0%} of connections busy, target at least {LEAST_BUSY:.0%}: {verdict(met)}")
    return met


def connections(folder, sizes):
    tasks = [{"task": "custom", "items": "sums.jsonl", "name": name} for name in "abcd"]
    found = busy_share(new_folder(folder), 3, 20, tasks=tasks, cap={"tokens": 95_000})
    return report_busy("Three endpoints, four tasks and a cap that is reached", *found)


def arms(folder, sizes):
    folder, names = new_folder(folder), [f"rule_{n}.yaml" for n in range(19)]
    for name in names:
        (folder / name).write_text(f"instruction: Follow {name}.\n")
    found = busy_share(folder, 1, 12, conditions=["control", *names], temperatures=[0])
    return report_busy("One endpoint and 20 arms", *found)


def new_folder(parent):
    return Path(tempfile.mkdtemp(dir=parent))


def write_long_items(folder, items, characters):
    chance = random.Random(0)
    with (folder / "sums.jsonl").open("w") as file:
        for number in range(items):
            words = (f"{chance.randrange(10**7):07d}" for _ in range(characters // 8))
            question = f"What is {number} plus 1? {' '.join(words)}"
            file.write(
                json.dumps({"id": number, "question": question, "answer": number + 1}) + "\n"
            )


def written(folder, sizes):
    """By all of this process's writes to files, temporary ones too."""
    process, per_trial = psutil.Process(), []
    if not hasattr(process, "io_counters"):
        print("Bytes written: skipped, since this system does not count them")
        return True
    with ScriptedServer(answer_sum) as server:
        for trials in (100, 400):
            own = new_folder(folder)
            write_long_items(own, trials, 50_000)
            keys = {"conditions": ["control"], "temperatures": [0]}
            study = write_study(own, 0, models=[model_on(server, "model")], **keys)
            before = process.io_counters().write_chars
            assert run_study(study).code == 0
            total = process.io_counters().write_chars - before
            kept = sum(log.stat().st_size for log in own.rglob("*.eval"))
            print(f"{trials} trials of 50 KB wrote {total / 1e6:.0f} MB, and left {kept / 1e6:.0f}")
            per_trial.append(total / trials)
    growth = per_trial[1] / per_trial[0]
    met = growth <= MOST_GROWTH
    print(
        f"  bytes per trial grew {growth:.2f} times, target at most {MOST_GROWTH}: {verdict(met)}"
    )
    return met


def start(folder, sizes):
    folder, called = new_folder(folder), threading.Event()
    write_long_items(folder, 20_000, 400)
    conditions = ["control", "e_prime", "no_have", "elaborated", "neutral_ban"]
    with ScriptedServer(lambda request: called.set() or "ANSWER: 1") as server:
        models = [model_on(server, "model")]
        study = write_study(folder, 0, models=models, conditions=conditions, temperatures=None)
        with running(study) as child:
            while not called.wait(0.2):
                if child.poll() is not None:
                    raise subprocess.CalledProcessError(child.returncode, child.stdout.read())
            process = psutil.Process(child.pid)
            seconds, megabytes = sum(process.cpu_times()[:4]), peak_megabytes(process)
    met = seconds <= MOST_START_SECONDS and megabytes <= MOST_MEGABYTES
    print(f"400,000 trials make their first call after {seconds:.1f} CPU s, {megabytes:.0f} MB")
    print(f"  target within {MOST_START_SECONDS} s and {MOST_MEGABYTES:,} MB: {verdict(met)}")
    return met


def peak_megabytes(process):
    """Linux keeps the peak. Elsewhere this is the present size."""
    status = Path(f"/proc/{process.pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return process.memory_info().rss / 1e6
