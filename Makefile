# Shortcuts over the presets in CMakePresets.json. For instance:
#   make test PRESET=sanitize
#   make demo CMAKE_FLAGS=-DKRYLITH_CUDA=OFF

PRESET = release
JOBS = $(shell nproc)
BUILD = cmake --build --preset $(PRESET) --parallel $(JOBS)

.PHONY: demo test bench lint format configure

demo: configure
	$(BUILD) --target krylith_cli
	build/$(PRESET)/bin/krylith solve gallery:diffusion7:64

test: configure
	$(BUILD)
	ctest --preset $(PRESET) --parallel $(JOBS)

bench: configure
	$(BUILD) --target krylith_bench
	build/$(PRESET)/bin/krylith_bench $(ARGS)

lint: override PRESET = lint
lint: configure
	scripts/lint check build/$(PRESET)

format:
	scripts/lint format

configure:
	@scripts/install-packages
	cmake --preset $(PRESET) $(CMAKE_FLAGS)
