"""The folder that a report is written to, local or remote."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from wordtrial.errors import InputError
from wordtrial.files import check_format, home_expanded
from wordtrial.store.folder import Location

MANIFEST = "report-files.json"
MANIFEST_FORMAT = 1
# Whatever a manifest says, nothing else is ever removed.
_REMOVABLE = re.compile(r"tables/[\w-]+\.(csv|tex)|figures/[\w-]+\.(svg|pdf)|papers\.(html|md)")


class ReportFolder:
    """Replaces the files of an earlier report, which its manifest lists, and touches no others."""

    def __init__(self, location: str | Path) -> None:
        self.location = str(location)
        with self._explained():
            self._root = Location.of(location)
            if self._root.fs.isfile(self._root.url):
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
        return home_expanded(source).resolve() == Path((self._root / name).url).resolve()

    def refuse_to_overwrite(self, names: Iterable[str]) -> None:
        """Raise if one of these files exists, and no report wrote it."""
        with self._explained():
            for name in names:
                if name not in self._earlier and (self._root / name).exists():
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
                if _REMOVABLE.fullmatch(name) and (self._root / name).exists():
                    (self._root / name).remove()
            for name, text in contents.items():
                self._write(name, text)
            self._write_manifest(contents)

    def _write(self, name: str, content: str | bytes) -> None:
        # A model's reply can hold half of a surrogate pair, which UTF-8 cannot.
        data = content.encode(errors="replace") if isinstance(content, str) else content
        (self._root / name).write(data)

    def _write_manifest(self, names: Iterable[str]) -> None:
        manifest = {"format": MANIFEST_FORMAT, "files": sorted(names)}
        self._write(MANIFEST, json.dumps(manifest, indent=1) + "\n")

    def _read_manifest(self) -> set[str]:
        if not (self._root / MANIFEST).exists():
            return set()
        try:
            manifest = json.loads((self._root / MANIFEST).read())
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
