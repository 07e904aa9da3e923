"""Controlled trials of wording on language models."""

from pathlib import Path

# A checkout made without symlinks has plain files here, so look for the folders at its root.
if (Path(__file__).parent / "evals").is_file():
    __path__.append(str(Path(__file__).parents[2]))
