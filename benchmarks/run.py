"""The cost of running a study, against scripted servers on loopback.

    python -m benchmarks.run [full] [start] [overhead] [workers] [connections] [arms] [written]

The server of the targets in this file answers at once, from a process whose CPU is not counted.
"""

import argparse
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import contextmanager
from pathlib import Path

import yaml
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import pattern

from benchmarks import scale
from benchmarks.targets import verdict
from tests.support.commands import ROOT, command_line
from tests.support.server import Reply, ScriptedServer
from wordtrial.assembly import arm_record
from wordtrial.memory import rarer_garbage_collection
from wordtrial.running.driver import RunOptions
from wordtrial.spec.building import load_study
from wordtrial.spec.cells import expand
from wordtrial.stages import run_study

MOST_CPU_RATIO = 1.25
LEAST_SPEEDUP = 1.4
MOST_MEGABYTES = 1000
OPEN_FILES = 256
FAILING_SHARE = 0.05
CONNECTIONS = 10
REPLY_SENTENCES = 25  # about 300 words

# Inspect knows these names, and so sends the same requests as it would to OpenAI.
MODELS = [f"openai/gpt-{name}" for name in ("4o", "4o-mini", "4.1", "4.1-mini", "4.1-nano", "4")]
WITHOUT_RETRIES = ["control", "no_have", "elaborated", "neutral_ban"]
FAULTS = [Reply("slow down", status=429), Reply("oops", status=500), Reply(raw=b"<html>")]
CLEAN_SENTENCES = [
    "Step {}: consider what the first premise tells us about the whole group.",
    "Because case {} follows from the rule, the second option cannot hold.",
    "However, one might argue that example {} points the other way.",
    "The evidence in line {} suggests a simpler mechanism, since nothing else changes.",
]
BREAKING_SENTENCE = "It is really clear that we have {} cases, which is just enough."


def reply(request, failing_share):
    """Never the same text twice. Half of all first attempts break every ban."""
    if random.random() < failing_share:
        return random.choice(FAULTS)
    chance = random.Random(str(request.body))
    pool = CLEAN_SENTENCES + [BREAKING_SENTENCE] * (request.attempt == 1 and chance.random() < 0.5)
    sentences = [chance.choice(pool).format(chance.randrange(9999)) for _ in range(REPLY_SENTENCES)]
    answers = ["VALID", "INVALID"] if "VALID" in request.user else "ABCD"
    return f"{' '.join(sentences)}\n\nANSWER: {chance.choice(answers)}"


def serve(failing_share, pipe):
    server = ScriptedServer(lambda request: reply(request, failing_share))
    server.requests = deque(maxlen=0)
    pipe.send(server.environment)
    server.serve_forever()


@contextmanager
def serving(failing_share=0.0):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(failing_share, theirs), daemon=True)
    process.start()
    os.environ.update(ours.recv())
    try:
        yield
    finally:
        process.kill()
        process.join()


def paper_study(folder, *, models, items=None, **keys):
    """The ban paper's study on scripted models, with `items` of each task if given."""
    content = yaml.safe_load((ROOT / "studies" / "vocabulary-bans.yaml").read_text())
    content["models"] = MODELS[:models]
    if items:
        content["tasks"] = [{"task": task, "count": items} for task in content["tasks"]]
    if "conditions" in keys:
        content |= {"primary": [], "predictions": {}, "depth_order": []}
    path = Path(tempfile.mkdtemp(dir=folder)) / "study.yaml"
    path.write_text(yaml.safe_dump(content | keys))
    return path


def sized_study(folder, trials, models):
    """About `trials` trials, with one call each."""
    items = max(1, round(trials / (models * 7 * len(WITHOUT_RETRIES) * 4)))
    tasks = yaml.safe_load((ROOT / "studies" / "vocabulary-bans.yaml").read_text())["tasks"]
    generated = [{"task": task, "items": "generated", "count": items} for task in tasks]
    keys = {"conditions": WITHOUT_RETRIES, "tasks": generated, "protocol": "default"}
    return load_study(paper_study(folder, models=models, **keys))


def run_trials(study, folder, connections=CONNECTIONS, workers=None):
    """All of `wordtrial run` but the report. Returns the number of trials."""
    options = RunOptions(
        log_dir=tempfile.mkdtemp(dir=folder),
        workers=workers,
        transport={"max_connections": connections},
    )
    outcome = run_study(study, options)
    if outcome.problems:
        sys.exit("\n".join(outcome.problems))
    return outcome.finished


def bare_task(cell):
    task = cell.build()
    system = ChatMessageSystem(content=arm_record(task).system_prompt)
    samples = [
        Sample([system, ChatMessageUser(content=sample.input)], target=sample.target, id=sample.id)
        for sample in task.dataset
    ]
    return Task(samples, scorer=pattern(r"ANSWER: (\w+)"), epochs=task.epochs)


def run_bare(study, folder, **log_options):
    logs = eval(
        [bare_task(cell) for cell in expand(study)],
        model=get_model(MODELS[0], memoize=False),
        log_dir=tempfile.mkdtemp(dir=folder),
        max_connections=CONNECTIONS,
        display="none",
        ctl_server=False,
        **log_options,
    )
    return sum(log.results.completed_samples for log in logs)


def milliseconds_per_trial(work, *arguments):
    start = time.process_time()
    trials = work(*arguments)
    return 1000 * (time.process_time() - start) / trials


def run_bare_saving_each_trial(study, folder):
    with rarer_garbage_collection():
        return run_bare(study, folder, log_realtime=False, log_buffer=1)


def run_bare_saving_at_the_end(study, folder):
    with rarer_garbage_collection():
        return run_bare(study, folder, log_realtime=False, log_buffer=10**6)


def overhead(folder, sizes):
    """In rounds, since a machine's speed drifts by more than the difference to be measured.

    The target is for a bare task that keeps what we do: each trial, as soon as it ends.
    """
    study = sized_study(folder, sizes.overhead_trials, models=1)
    times = {run_bare_saving_each_trial: [], run_trials: [], run_bare_saving_at_the_end: []}
    with serving():
        warm_up = sized_study(folder, 1, models=1)  # pays for the imports
        for work in times:
            work(warm_up, folder)
        for number in range(sizes.overhead_rounds):
            for work in reversed(times) if number % 2 else times:
                times[work].append(milliseconds_per_trial(work, study, folder))
    bare, ours, unsaved = map(statistics.mean, times.values())
    rounds = zip(times[run_trials], times[run_bare_saving_each_trial], strict=True)
    print(f"CPU per trial: ours {ours:.1f} ms, a bare Inspect task {bare:.1f} ms")
    print(f"  bare, saving only at the end: {unsaved:.1f} ms (ratio {ours / unsaved:.2f})")
    print(f"  ratio in each round: {', '.join(f'{a / b:.2f}' for a, b in rounds)}")
    met = ours / bare <= MOST_CPU_RATIO
    print(f"  ratio {ours / bare:.2f}, target at most {MOST_CPU_RATIO}: {verdict(met)}")
    return met


def workers(folder, sizes):
    study, rates = sized_study(folder, sizes.worker_trials, models=2), {}
    with serving():
        for count in (1, 2):
            start = time.perf_counter()
            trials = run_trials(study, folder, connections=2 * CONNECTIONS, workers=count)
            rates[count] = trials / (time.perf_counter() - start)
    print(f"{trials:,} trials. Per second, with start-up: {rates[1]:.1f} on one worker, ", end="")
    print(f"{rates[2]:.1f} on two")
    met = rates[2] / rates[1] >= LEAST_SPEEDUP
    print(f"  ratio {rates[2] / rates[1]:.2f}, target at least {LEAST_SPEEDUP}: {verdict(met)}")
    return met


def full(folder, sizes):
    from wordtrial.analysis import read_trials  # here, since each Dask worker imports this file

    study = paper_study(folder, models=sizes.full_models, items=sizes.full_items)
    planned = sum(cell.record.trials for cell in expand(load_study(study)))
    out, start = study.parent / "out", time.perf_counter()
    with serving(FAILING_SHARE):
        process = subprocess.Popen(
            command_line("wordtrial", "run", study, "--log-dir", out),
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES)),
        )
        _, status, usage = os.wait4(process.pid, 0)
    seconds, stored = time.perf_counter() - start, len(read_trials(out))
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3 / 1.024)
    print(
        f"The ban study and its report, {FAILING_SHARE:.0%} of calls failing, {OPEN_FILES} open "
        f"files: {stored:,} of {planned:,} trials in {seconds:.0f} s, at most {megabytes:.0f} MB"
    )
    met = status == 0 and stored == planned and megabytes < MOST_MEGABYTES
    print(f"  target complete and under {MOST_MEGABYTES:,} MB: {verdict(met)}")
    return met


def main():
    # `full` goes first: a child's peak memory starts from its parent's.
    listed = (full, scale.start, overhead, workers, scale.connections, scale.arms, scale.written)
    targets = {target.__name__: target for target in listed}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(targets)}; by default all")
    parser.add_argument("--overhead-trials", type=int, default=2240)
    parser.add_argument("--overhead-rounds", type=int, default=4)
    parser.add_argument("--worker-trials", type=int, default=5152)
    parser.add_argument("--full-models", type=int, default=len(MODELS))
    parser.add_argument("--full-items", type=int, help="of each task; by default all")
    sizes = parser.parse_args()
    if unknown := set(sizes.targets) - targets.keys():
        parser.error(f"unknown target: {', '.join(unknown)}")
    chosen = [target for name, target in targets.items() if name in (sizes.targets or targets)]
    with tempfile.TemporaryDirectory() as folder:
        results = [target(folder, sizes) for target in chosen]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
