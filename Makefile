# Each target installs the system packages that it lacks (scripts/packages.txt) and builds with every trait.

# Name a Python environment that already has scripts/requirements.txt, and none is made.
export COFFER_VENV ?= $(CURDIR)/.build/venv

PREFIX ?= /usr/local
SECONDS ?= 300
# The tests often wait for a server, so one more worker than there are cores keeps them all busy.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

TRAITS := --enable-all-traits
BINARY := .build/release/coffer

.PHONY: demo demo-console build test swift-test bench fuzz sanitize lint check-apple format python install package
.DEFAULT_GOAL := build

# Only one target at a time can install packages. `test` has installed them before it runs two targets at once.
ifeq ($(MAKELEVEL),0)
.NOTPARALLEL:
endif

demo: build
	@scripts/demo $(BINARY)

demo-console: build
	@scripts/install-packages demo
	@scripts/demo-console $(BINARY)

# The Swift runtime is linked in, so this binary starts sooner and runs where Swift is not installed.
# It looks for no library in its own folder.
build:
	@scripts/install-packages build
	swift build -c release $(TRAITS) --static-swift-stdlib --disable-local-rpath

# Ubuntu has no package of the browser. Without one the console's tests are skipped, or in CI they fail.
# A release build mostly keeps one core busy, so the Swift tests are built and run beside it, in a folder of their own.
test: python
	@scripts/install-packages build test package
	-@scripts/install-packages browser
	@$(MAKE) --no-print-directory --jobs 2 build swift-test
	scripts/with-services "$(COFFER_VENV)/bin/pytest" -n $(WORKERS) Tests/Integration

swift-test:
	scripts/with-services swift test $(TRAITS) --scratch-path .build/tests

# ONLY names some, as in ONLY="session psbt". The ten minutes of `soak` run only when named.
bench: build python
	@scripts/install-packages test bench
	scripts/with-services --only postgres "$(COFFER_VENV)/bin/python" Benchmarks/run.py $(ONLY)

# SECONDS is for each target, and ONLY names some, as in ONLY="json psbt".
fuzz:
	@scripts/install-packages build
	scripts/fuzz $(SECONDS) $(ONLY)

# ONLY is address or thread.
sanitize: python
	@scripts/install-packages build test
	scripts/sanitize $(ONLY)

lint: python
	@scripts/install-packages lint
	scripts/lint

# Type-checks the code for macOS, on Linux.
check-apple: python
	@scripts/install-packages build
	"$(COFFER_VENV)/bin/python" scripts/check-apple

format: python
	scripts/lint --fix

# A shell may leave the ~ of PREFIX=~/.local as it is.
install: build
	scripts/install $(BINARY) "$(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(patsubst ~%,$(HOME)%,$(PREFIX)),$(PREFIX))"

package: build
	@scripts/install-packages package
	scripts/package $(BINARY) dist

python:
	@scripts/make-venv
