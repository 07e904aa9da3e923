"""How long the whole report takes, against Inspect's `samples_df(full=True)` on the same logs.

    python -m benchmarks.report [--models 6] [--times 10] [--folder DIR]

The logs copy the samples of small real runs against the scripted server, and are kept for the next
run. To be written faster, those of the larger study have no events or messages; the report reads
neither, beyond the few samples that it quotes. Each side is measured in its own process, imports
included, after a small run that caches its bytecode as an installation does.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks.targets import verdict
from tests.support.commands import command_line
from tests.support.server import ScriptedServer

ITEMS = {
    "syllogisms": 20,
    "causal_reasoning": 15,
    "analogical_reasoning": 20,
    "classification": 20,
    "epistemic_calibration": 20,
    "ethical_dilemmas": 15,
    "math_word_problems": 20,
}
ARMS = ("control", "e_prime", "no_have", "elaborated", "neutral_ban")
TRIALS = 4
TEMPLATE_ITEMS = 10
REPLY_WORDS = 400
VOCABULARY = (
    "the premise suggests that each option follows from evidence because one cause leads to "
    "another result although perhaps a counterexample shows why this conclusion fails under review"
)
LOAD_WITH_INSPECT = (
    "import sys; from inspect_ai.analysis import samples_df; "
    "assert len(samples_df(sys.argv[1], full=True, quiet=True)) == int(sys.argv[2])"
)


def scripted_reply(request):
    draw = random.Random(
        repr((request.system, request.user, request.attempt, request.body["seed"]))
    )
    words = draw.choices(VOCABULARY.split(), k=REPLY_WORDS)
    if request.attempt == 1 and draw.random() < 0.45:  # the paper's share of E-Prime retries
        words[5:8] = draw.sample(["is", "has", "very"], 3)
    lines = [" ".join(words[n : n + 16]).capitalize() + "." for n in range(0, REPLY_WORDS, 16)]
    return "\n".join([*lines, f"ANSWER: {draw.choice(['VALID', 'INVALID'])}"])


def run_templates(folder):
    """One small real log for each arm."""
    from inspect_ai import eval as run_eval

    from wordtrial.assembly import ItemOptions, TrialSettings, trial_task
    from wordtrial.conditions import load_arm
    from wordtrial.evals.catalogue import task_items

    items = task_items("syllogisms", ItemOptions(count=TEMPLATE_ITEMS), folder)
    with ScriptedServer(scripted_reply) as server:
        os.environ.update(server.environment)
        for arm in ARMS:
            task = trial_task("syllogisms", items, load_arm(arm, folder), TrialSettings())
            [log] = run_eval(task, model="openai/gpt-4o", log_dir=str(folder), display="none")
            if log.status != "success":
                raise RuntimeError(f"The scripted run of {arm} failed: {log.error.message}")
            Path(log.location).rename(folder / f"{arm}.eval")


@cache
def template(path):
    """The log, and its samples by trial and correctness."""
    from inspect_ai.log import read_eval_log

    log, samples = read_eval_log(path), {}
    for sample in log.samples:
        [score] = sample.scores.values()
        samples.setdefault((sample.epoch, score.metadata["correct"]), []).append(sample)
    return log, samples


def copied_sample(sample, task, item, draw, whole):
    [(scorer, score)] = sample.scores.items()
    unique = f"{draw.getrandbits(64):016x}"
    score = score.model_copy(update={"metadata": score.metadata | {"reply_hash": unique}})
    identity = {"task": task, "item": item, "cluster": item, "item_hash": item}
    changes = {"id": item, "uuid": unique, "metadata": sample.metadata | identity}
    if not whole:
        changes |= {"events": [], "messages": [], "attachments": {}}
    return sample.model_copy(update=changes | {"scores": {scorer: score}})


def write_log(folder, model, task, arm, times):
    from inspect_ai.log import write_eval_log

    from wordtrial.records import ARM_KEY

    log, samples = template(folder.parent / "templates" / f"{arm}.eval")
    name = f"{model}-{task}-{arm}".replace("/", "-")
    draw = random.Random(name)
    items = [f"{task}-{number}" for number in range(ITEMS[task] * times)]
    copies = []
    for item in items:
        ease = 0.6 + 0.4 * zlib.crc32(item.encode()) / 2**32
        for trial in range(1, TRIALS + 1):
            source = draw.choice(samples[trial, draw.random() < ease])
            copies.append(copied_sample(source, task, item, draw, whole=times == 1))

    dataset = log.eval.dataset.model_copy(update={"samples": len(items), "sample_ids": items})
    record = log.eval.metadata[ARM_KEY] | {"task": task}
    spec = {"model": model, "task": f"wordtrial/{task}", "task_id": name, "eval_id": name}
    spec |= {"dataset": dataset, "metadata": {ARM_KEY: record}}
    totals = dict.fromkeys(("total_samples", "completed_samples"), len(copies))
    changes = {"eval": log.eval.model_copy(update=spec), "samples": copies, "reductions": None}
    changes["results"] = log.results.model_copy(update=totals)
    write_eval_log(log.model_copy(update=changes), folder / f"{name}.eval")


def build_logs(root, models, times):
    """The folder of a study with the paper's design and `times` its items."""
    folder = root / f"{models}-models-{times}-times"
    finished = folder / "finished"
    if finished.exists():
        return folder
    print(f"Writing {folder} ...", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    # In other processes, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        if not (root / "templates" / f"{ARMS[-1]}.eval").exists():
            pool.submit(run_templates, root / "templates").result()
        jobs = [
            pool.submit(write_log, folder, f"openai/model-{model}", task, arm, times)
            for model in range(models)
            for task in ITEMS
            for arm in ARMS
        ]
        for job in jobs:
            job.result()
    finished.touch()
    return folder


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def measure(command):
    start = time.perf_counter()
    # Run from outside the repository, whose `datasets` folder is not the package of that name.
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak_bytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak_bytes / 1e6)


def measure_report(logs, trials):
    out = logs.with_name(f"{logs.name}-report")
    shutil.rmtree(out, ignore_errors=True)
    usage = measure(command_line("wordtrial", "report", logs, "--out", out))
    with (out / "trials.csv").open() as rows:
        if (
            sum(1 for _ in rows) - 1 != trials
            or "This part failed" in (out / "report.md").read_text()
        ):
            raise RuntimeError(f"The report in {out} is not complete.")
    return usage


def measure_inspect(logs, trials):
    return measure([sys.executable, "-c", LOAD_WITH_INSPECT, str(logs), str(trials)])


def target(name, value, limit):
    print(f"{verdict(value <= limit):6} {name}: {value:,.2f} (at most {limit:,})")
    return value <= limit


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--models", type=int, default=6, help="6 is the paper's size")
    parser.add_argument("--times", type=int, default=10, help="the larger study's size; 1 skips it")
    default_folder = Path(tempfile.gettempdir(), "wordtrial-report-benchmark")
    parser.add_argument("--folder", type=Path, default=default_folder, help="keeps the logs")
    options = parser.parse_args()
    root, times = options.folder.resolve(), options.times
    trials = options.models * sum(ITEMS.values()) * len(ARMS) * TRIALS
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(root / "bytecode"))

    logs = build_logs(root, options.models, 1)
    for warm_up in (measure_report, measure_inspect):
        warm_up(root / "templates", TEMPLATE_ITEMS * len(ARMS) * TRIALS)
    report = measure_report(logs, trials)
    print(f"wordtrial report, {trials:,} trials: {report}", flush=True)
    inspect = measure_inspect(logs, trials)
    print(f"samples_df(full=True), {trials:,} trials: {inspect}", flush=True)
    met = [
        target("time against samples_df", report.seconds / inspect.seconds, 0.25),
        target("memory in MB", report.megabytes, 600),
    ]
    if times > 1:
        large = measure_report(build_logs(root, options.models, times), trials * times)
        print(f"wordtrial report, {trials * times:,} trials: {large}")
        met += [
            target(f"time at {times} times the trials", large.seconds / report.seconds, times + 1),
            target(f"memory in MB at {times} times the trials", large.megabytes, 2000),
        ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
