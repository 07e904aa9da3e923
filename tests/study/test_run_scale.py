import socket
import threading
from collections import Counter

import pandas as pd
import psutil
import pytest

from tests.support.studies import (
    Hold,
    answer_sum,
    run_study,
    running,
    stored_trials,
    wait_until,
    write_study,
)
from tests.support.translator import with_translator
from wordtrial.analysis import read_trials
from wordtrial.errors import InputError
from wordtrial.store import locks
from wordtrial.store.folder import Location

TASKS = [{"task": "custom", "items": "sums.jsonl", "name": name} for name in "abc"]
RESULTS = ["model", "task", "item", "condition", "trial", "answer", "correct", "reply_hash", "seed"]


def table(folder):
    return read_trials(folder)[RESULTS].sort_values(RESULTS).reset_index(drop=True)


def connected_to(server, process):
    links = process.net_connections("tcp")
    return any(link.raddr and link.raddr.port == server.server_port for link in links)


def test_a_job_leaves_no_connection_open(server, tmp_path):
    assert run_study(write_study(tmp_path, items=3)).code == 0
    assert not connected_to(server, psutil.Process())


def test_two_workers_share_the_connections_and_a_killed_one_changes_no_trial(server, tmp_path):
    pytest.importorskip("distributed")
    study = write_study(tmp_path, items=3, tasks=TASKS)
    server.script = answer_sum
    assert run_study(study, log_dir=tmp_path / "alone").code == 0

    server.requests.clear()
    hold, both_trying = Hold(free=9), threading.Barrier(2, timeout=120)

    def answer(request):
        if len(server.requests) <= 2:  # each worker tries the model before it does more
            both_trying.wait()
        return hold(request)

    server.script = answer
    with running(study, "--workers", 2, "--max-connections", 4) as process:
        wait_until(lambda: len(hold.held) >= 4 and stored_trials(tmp_path / "out") == 9)
        family = [run := psutil.Process(process.pid), *run.children(recursive=True)]
        links = [link for member in family for link in member.net_connections("inet")]
        assert {link.laddr.ip for link in links} == {"127.0.0.1"}
        workers = [member for member in family if connected_to(server, member)]
        assert len(workers) == 2 and len(hold.held) == 4
        workers[0].kill()
        hold.released.set()
        output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert len(server.requests) == 36 + 2
    pd.testing.assert_frame_equal(table(tmp_path / "out"), table(tmp_path / "alone"))


def test_a_users_scheduler_runs_the_study_within_a_cap(server, tmp_path):
    distributed = pytest.importorskip("distributed")
    study = write_study(tmp_path, items=10, tasks=TASKS)
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=loopback,
        local_directory=tmp_path,
    ) as cluster:
        flags = ["--scheduler", cluster.scheduler_address, "--max-connections", 1]
        result = run_study(study, *flags, "--cap-tokens", 1)
    assert result.code == 1 and "The cap of 1 tokens was reached" in result.output
    by_arm = Counter(read_trials(tmp_path / "out")["condition"])
    assert 0 < by_arm["control"] == by_arm["neutral_ban"] <= 20


@pytest.fixture
def bucket(monkeypatch):
    """The URL of an empty bucket on a local S3 server."""
    moto = pytest.importorskip("moto.server")
    import s3fs

    store = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    store.start()
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{store.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy-access-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    name = f"studies-{store.get_host_and_port()[1]}"
    s3fs.S3FileSystem().mkdir(name)
    yield f"s3://{name}"
    s3fs.S3FileSystem.clear_instance_cache()
    store.stop()


def test_a_study_on_s3_rewrites_resumes_and_reports(server, tmp_path, bucket):
    server.script = with_translator(answer_sum)
    keys = {"conditions": ["control", "paraphrase"], "translator": "openai/gpt-4.1"}
    study, folder = write_study(tmp_path, items=4, **keys), f"{bucket}/sums"
    capped = run_study(study, "--cap-tokens", 1500, "--max-connections", 1, log_dir=folder)
    assert capped.code == 1 and 4 < len(server.requests) < 4 + 16
    assert run_study(study, log_dir=folder, report=True).code == 0
    assert len(server.requests) == 4 + 16
    assert len(pd.read_csv(f"{folder}/report/trials.csv")) == 16
    files = Location(folder).files()
    assert {"study.json", "report/report.html", "report/tables/effects.csv"} <= set(files)
    assert "rewrites/custom/paraphrase/openai--gpt-4.1.jsonl" in files
    assert sum(name.startswith("trials/") and name.endswith(".eval") for name in files) <= 5
    assert not any(".journal" in name for name in files)


def test_a_folder_on_s3_has_one_holder_until_it_leaves_or_its_lease_ends(bucket, monkeypatch):
    folder = Location(f"{bucket}/held")
    with locks.locked(folder), pytest.raises(InputError, match="Another run"), locks.locked(folder):
        pass

    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(socket, "gethostname", lambda: "another-machine")
        lease = locks._take_lease(folder / ".leases")
    with monkeypatch.context() as raced:
        raced.setattr(Location, "files", lambda self: ["1"])  # listed just before it was taken
        assert locks._take_lease(folder / ".leases") is None
    with pytest.raises(InputError, match="try again in 120 seconds"), locks.locked(folder):
        pass
    lease.write(lease.read().replace(b'"expires": ', b'"expires": -'))
    with locks.locked(folder):
        assert len((folder / ".leases").files()) == 3
