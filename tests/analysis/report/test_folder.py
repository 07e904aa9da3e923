import json

import fsspec
import pytest

from wordtrial.analysis.report.folder import MANIFEST, ReportFolder
from wordtrial.errors import InputError


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_rerun_removes_its_own_stale_files_and_no_others(tmp_path):
    ReportFolder(tmp_path).write({"report.md": "old", "tables/old.csv": "", "figures/old.svg": ""})
    (tmp_path / "tables/mine.csv").write_text("mine")
    ReportFolder(tmp_path).write({"report.md": "new"})
    assert names_in(tmp_path) == {MANIFEST, "report.md", "tables/mine.csv"}
    assert (tmp_path / "report.md").read_text() == "new"


def test_a_file_of_the_users_is_not_overwritten(tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        ReportFolder(tmp_path).write({"report.md": "", "trials.csv": "ours"})
    assert names_in(tmp_path) == {"trials.csv"}
    assert (tmp_path / "trials.csv").read_text() == "mine"


def test_an_edited_manifest_cannot_reach_other_files(tmp_path):
    (tmp_path / "out/tables").mkdir(parents=True)
    (tmp_path / "kept.csv").touch()
    manifest = {"format": 1, "files": ["../kept.csv", "tables/../../kept.csv"]}
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(manifest))
    ReportFolder(tmp_path / "out").write({})
    assert (tmp_path / "kept.csv").exists()


def test_an_interrupted_write_can_be_run_again(tmp_path):
    (tmp_path / "tables").touch()
    contents = {"report.md": "", "tables/effects.csv": ""}
    with pytest.raises(InputError, match="Cannot write the report"):
        ReportFolder(tmp_path).write(contents)
    (tmp_path / "tables").unlink()
    ReportFolder(tmp_path).write(contents)
    assert names_in(tmp_path) == {MANIFEST, *contents}


@pytest.mark.parametrize(
    ("manifest", "message"), [("{", "damaged"), ('{"format": 2, "files": []}', "format 2")]
)
def test_a_manifest_that_cannot_be_trusted_is_an_error(tmp_path, manifest, message):
    (tmp_path / MANIFEST).write_text(manifest)
    with pytest.raises(InputError, match=message):
        ReportFolder(tmp_path)


def test_places_that_cannot_hold_a_report(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        ReportFolder(tmp_path / "file")
    with pytest.raises(InputError, match="nowhere://x"):
        ReportFolder("nowhere://x")


def test_a_url_is_a_folder_too(tmp_path):
    url = f"memory://{tmp_path.name}/report"
    ReportFolder(url).write({"tables/old.csv": ""})
    ReportFolder(url).write({"tables/new.csv": "é \ud83d"})
    files = fsspec.filesystem("memory")
    assert files.cat(f"{url}/tables/new.csv").decode() == "é ?"
    assert not files.exists(f"{url}/tables/old.csv")
