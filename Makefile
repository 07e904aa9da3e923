# Each target builds the environment it needs from the pinned versions in requirements/.
PYTHON ?= python3
QUICKSTART_DIR ?= logs/quickstart

.PHONY: quickstart test lint pytest install pins

quickstart: .venv-local/installed
	.venv-local/bin/wordtrial run studies/quickstart.yaml --log-dir $(QUICKSTART_DIR)

test: .venv/installed
	$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# Tests start many commands, which cached bytecode speeds up. Some wait, hence the third worker.
pytest: .venv/installed
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		.venv/bin/pytest -n 3 --dist worksteal

install: .venv/installed

.venv/installed: EXTRA = dev
.venv-local/installed: EXTRA = local
%/installed: pyproject.toml requirements/pins.txt
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet --constraint requirements/pins.txt --editable ".[$(EXTRA)]"
	touch $@

# Refresh the pins, for every platform and supported Python. Needs uv.
pins:
	uv pip compile pyproject.toml --all-extras --universal \
		--python-version 3.11 --no-header --no-annotate --quiet --output-file requirements/pins.txt
