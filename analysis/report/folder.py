"""The folder that a report is written to, local or remote."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fsspec.core import url_to_fs

from wordtrial.errors import InputError
from wordtrial.files import check_format, home_expanded

MANIFEST = "report-files.json"
MANIFEST_FORMAT = 1
# Whatever a manifest says, nothing else is ever removed.
_REMOVABLE = re.compile(r"tables/[\w-]+\.(csv|tex)|figures/[\w-]+\.(svg|pdf)|papers\.(html|md)")


class ReportFolder:
    """Replaces the files of an earlier report, which its manifest lists, and touches no others."""

    def __init__(self, location: str | Path) -> None:
        self.location = str(location)
        with self._explained():
            self._files, root = url_to_fs(self.location)
            self._root = root.rstrip("/")
            if self._files.isfile(self._root):
                raise InputError(f"{self.location} is a file. A report needs a folder.")
            self._earlier = self._read_manifest()

    def address(self, name: str) -> str:
        """Where a file of the report is, in the form that the folder was given."""
        if "://" in self.location:
            return f"{self.location.rstrip('/')}/{name}"
        return str(Path(self.location, name))

    def holds(self, name: str, source: str | Path) -> bool:
        """Whether `source` is this folder's file of that name."""
        if "://" in str(source) or "://" in self.location:
            return str(source) == self.address(name)
        return home_expanded(source).resolve() == Path(self._path(name)).resolve()

    def refuse_to_overwrite(self, names: Iterable[str]) -> None:
        """Raise if one of these files exists, and no report wrote it."""
        with self._explained():
            for name in names:
                if name not in self._earlier and self._files.exists(self._path(name)):
                    raise InputError(
                        f"{self.address(name)} is not part of an earlier report, and this one "
                        "would overwrite it. Move it, or choose another folder."
                    )

    def write(self, contents: Mapping[str, str | bytes]) -> None:
        self.refuse_to_overwrite(contents)
        with self._explained():
            # Claimed first, so that the next run can finish an interrupted one.
            self._write_manifest({*self._earlier, *contents})
            for name in self._earlier.difference(contents):
                if _REMOVABLE.fullmatch(name) and self._files.exists(self._path(name)):
                    self._files.rm_file(self._path(name))
            for name, text in contents.items():
                self._write(name, text)
            self._write_manifest(contents)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _write(self, name: str, text: str | bytes) -> None:
        path = self._path(name)
        self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
        # A model's reply can hold half of a surrogate pair, which UTF-8 cannot.
        self._files.pipe_file(
            path, text.encode(errors="replace") if isinstance(text, str) else text
        )

    def _write_manifest(self, names: Iterable[str]) -> None:
        manifest = {"format": MANIFEST_FORMAT, "files": sorted(names)}
        self._write(MANIFEST, json.dumps(manifest, indent=1) + "\n")

    def _read_manifest(self) -> set[str]:
        if not self._files.exists(self._path(MANIFEST)):
            return set()
        try:
            manifest = json.loads(self._files.cat_file(self._path(MANIFEST)))
            found, names = manifest["format"], {str(name) for name in manifest["files"]}
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{self.address(MANIFEST)} is damaged. Remove the earlier report, "
                "or choose another folder."
            ) from error
        check_format(found, MANIFEST_FORMAT, self.address(MANIFEST))
        return names

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each remote file system has error classes of its own
            raise InputError(f"Cannot write the report to {self.location}: {error}") from error
