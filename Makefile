# Shortcuts over the presets in CMakePresets.json. For instance:
#   make test PRESET=sanitize
#   make demo CMAKE_FLAGS=-DKRYLITH_CUDA=OFF

PRESET = release
JOBS = $(shell nproc)
BUILD = cmake --build --preset $(PRESET) --parallel $(JOBS)

.NOTPARALLEL:
.PHONY: demo test bench sweep lint format configure test-tools

demo: configure
	$(BUILD) --target krylith_cli
	build/$(PRESET)/bin/krylith solve gallery:diffusion7:64

test lint sweep: WITH_PYTHON = -DKRYLITH_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/.cache/venv/bin/python

test: test-tools configure
	$(BUILD)
	ctest --preset $(PRESET) --parallel $(JOBS)

bench: configure
	$(BUILD) --target krylith_bench
	build/$(PRESET)/bin/krylith_bench $(ARGS)

sweep: test-tools configure
	$(BUILD) --target krylith_cli krylith_python krylith_sweep
	.cache/venv/bin/pip install --quiet pyamg
	PYTHONPATH=build/$(PRESET)/python .cache/venv/bin/python benchmarks/sweep/sweep.py build/$(PRESET)/bin $(ARGS)

lint: override PRESET = lint
lint: test-tools configure
	scripts/lint check build/$(PRESET)

format: test-tools
	scripts/lint format

configure:
	@scripts/install-packages
	cmake --preset $(PRESET) $(WITH_PYTHON) $(CMAKE_FLAGS)

test-tools:
	@scripts/install-packages --for-tests
	@scripts/install-python-packages
