# Cargo profile of the staged prefix: `make PROFILE=dev` builds faster.
PROFILE ?= release
# The libraries to build and test: `make ABIS=mpich` builds faster.
ABIS ?= mpich standard openmpi
export ABIS
# For the outside suites: which library, which tests, how many ranks, and options for the runner.
ABI ?= mpich
FOLDERS ?=
RANKS ?=
OPTIONS ?=
# How long `make fuzz` spends on each parser.
SECONDS = 300
# Where `make install` puts the prefix. The default is in no other MPI's way.
PREFIX = /opt/oxmpi
DESTDIR ?=

BIN := target/prefix/bin
VENV := .cache/venv
TOOLS := $(VENV)/requirements.txt
KERNELS := bench/kernels/Cargo.toml
BENCH_VENV := .cache/bench-venv
BENCH_TOOLS := $(BENCH_VENV)/requirements.txt
PYTHON := PYTHONPATH=tests python3

.PHONY: all demo install uninstall wheel deb test pip-test soak stress lint cluster-test drop-in drop-in-quick
.PHONY: fuzz posix-test timed-test cross-check reference crate-examples
.PHONY: mpich-testsuite mpi4py-testsuite hdf5-testsuite imb bench bench-kernels instructions tool-costs clean

all:
	cargo xtask stage $(PROFILE) $(ABIS)

demo: all
	$(BIN)/mpicc -O2 -Wall -Wextra -o target/heat examples/heat.c -lm
	$(BIN)/mpiexec --timeout 120 -n 4 target/heat

# Through the environment, so that the shell does not read the path.
install uninstall: export DESTINATION = $(DESTDIR)$(PREFIX)

# Under sudo, the user's build is installed as it is.
install: $(if $(SUDO_USER),,all)
	package/install.sh install target/prefix "$$DESTINATION"

uninstall:
	package/install.sh uninstall "$$DESTINATION"

wheel: all
	python3 package/backend.py target/prefix target/dist

deb: all
	python3 package/deb.py target/prefix target/dist

reference: all
	$(PYTHON) -m harness.reference

test: all $(TOOLS)
	cargo test --workspace
	RUSTFLAGS="--cfg loom" cargo test -p oxmpi-transport --lib --target-dir target/loom
	$(VENV)/bin/pytest --numprocesses auto --dist worksteal

pip-test: $(TOOLS)
	$(VENV)/bin/pytest -m from_git

soak: all $(TOOLS)
	$(VENV)/bin/pytest -x -m soak
	cargo test -p oxmpi-coll --test sim -- --ignored

stress: all $(TOOLS)
	$(VENV)/bin/pytest -v -m stress $(OPTIONS)

fuzz:
	FUZZ_SECONDS=$(SECONDS) cargo test --lib -p oxmpi-bootstrap -p oxmpi-launcher -p oxmpi-transport \
		fuzz_ -- --nocapture $(OPTIONS)

posix-test: all $(TOOLS)
	OXMPI_OS=posix $(VENV)/bin/pytest --numprocesses auto --dist worksteal $(OPTIONS)
	OXMPI_OS=posix cargo test -p oxmpi-launcher

timed-test: all $(TOOLS)
	$(VENV)/bin/pytest -s -m timed

cross-check:
	$(PYTHON) -m outside.cross_check

lint: $(TOOLS)
	cargo fmt --all --check
	cargo fmt --manifest-path $(KERNELS) --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

cluster-test: all $(TOOLS)
	$(VENV)/bin/pytest --numprocesses auto -m cluster $(OPTIONS)

drop-in: all $(TOOLS)
	$(VENV)/bin/pytest -v -m drop_in $(OPTIONS)

drop-in-quick: all $(TOOLS)
	$(VENV)/bin/pytest -v -m 'drop_in and not slow' $(OPTIONS)

mpich-testsuite: all
	$(PYTHON) mpich-testsuite/run.py --abi $(ABI) $(OPTIONS) $(FOLDERS)

mpi4py-testsuite: all
	$(PYTHON) -m outside.mpi4py_suite --abi $(ABI) $(OPTIONS) $(RANKS)

hdf5-testsuite: all
	$(PYTHON) -m outside.hdf5_suite --abi $(ABI) $(RANKS) $(OPTIONS)

crate-examples: all
	$(PYTHON) -m outside.mpi_crate

imb: all
	$(PYTHON) -m outside.imb $(OPTIONS)

bench: all $(BENCH_TOOLS)
	PYTHONPATH=tests $(BENCH_VENV)/bin/python bench/compare.py $(OPTIONS)

bench-kernels:
	CARGO_TARGET_DIR=$(CURDIR)/target/kernels cargo bench --manifest-path $(KERNELS)

instructions: all
	python3 bench/instructions.py

tool-costs: all
	$(BIN)/mpicc -O2 -Wall -Wextra -Werror -o target/tools bench/tools.c
	@for flag in --deadlock=off --report=/dev/null --trace=/dev/null --check; do \
		printf '%-20s' $$flag; $(BIN)/mpiexec --timeout 120 $$flag -n 2 target/tools || exit; \
	done

clean:
	cargo clean

$(TOOLS): tests/requirements.txt
$(BENCH_TOOLS): bench/requirements.txt
$(TOOLS) $(BENCH_TOOLS):
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	cp $< $@
