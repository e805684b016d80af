PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint bench screenshots

setup: .venv/.installed

# Built for this processor, as it is by default and may be in pip's cache, hnswlib would crash on an older one.
.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --upgrade pip
	HNSWLIB_NO_NATIVE=1 $(BIN)/python -m pip install --no-cache-dir --no-deps hnswlib
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/crosscut demo

# Under PYTHONDONTWRITEBYTECODE, each of the many processes that the tests start would compile the source again.
test: setup
	$(BIN)/python -m compileall -q engine tui
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# FEATURES is a features file with labels, VIDEOS a folder of MP4 files with speech, and TRANSCRIPTS a folder of .vtt
# files. They default to the outside data that the tests use. WORK keeps the large collections. See docs/speed.md.
# RELEASED may name a checkout of version 0.1.0, as a baseline, and COLLECTION one of videos, to time keys with pictures.
CROSSCUT_TEST_DATA ?= ../shared
FEATURES ?= $(CROSSCUT_TEST_DATA)/paired/youcook2.npz
VIDEOS ?= $(CROSSCUT_TEST_DATA)/videos
TRANSCRIPTS ?= $(CROSSCUT_TEST_DATA)/speech/interviews
WORK ?= build/bench

bench: setup
	@test -f "$(FEATURES)" -a -d "$(VIDEOS)" -a -d "$(TRANSCRIPTS)" || \
		{ echo "usage: make bench FEATURES=FILE.npz VIDEOS=FOLDER TRANSCRIPTS=FOLDER" >&2; exit 2; }
	$(BIN)/python benchmarks/scale.py "$(FEATURES)" --work "$(WORK)"
	$(BIN)/python benchmarks/commands.py "$(FEATURES)" --work "$(WORK)"
	$(BIN)/python benchmarks/training.py "$(FEATURES)"
	$(BIN)/python benchmarks/keywords.py "$(TRANSCRIPTS)" $(if $(RELEASED),"$(RELEASED)")
	$(BIN)/python benchmarks/judgments.py $(if $(RELEASED),"$(RELEASED)")
	$(BIN)/python benchmarks/keypress.py "$(FEATURES)" $(if $(COLLECTION),--also "$(COLLECTION)" --size 120 38 --pictures blocks sixel kitty)
	$(BIN)/python benchmarks/ingest.py "$(VIDEOS)"
	$(BIN)/python benchmarks/long_video.py
	$(BIN)/python benchmarks/device.py

screenshots: setup
	$(BIN)/crosscut demo </dev/null
	$(BIN)/python scripts/screenshots.py crosscut-demo
