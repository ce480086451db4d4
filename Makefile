# make            the tool, the runtime library and the examples, in build/
# make demo       trace an example and print the findings
# make install    into PREFIX (/usr/local), below DESTDIR; make uninstall undoes it
# make deb        the Debian packages; make dist, the source archive
# make test       the tests, on a sanitizer build
# make lint       the formatters and linters
# make fuzz       the fuzzers, for ten minutes each
# make bench      the benchmarks, beside other tracers
# make deps GOAL  first install what GOAL needs

VERSION := 0.3.0
BUILD := build
CFLAGS ?= -O2 -g
GCC_VERSION := 16
LLVM_VERSION := 22
CLANG ?= clang-$(LLVM_VERSION)
CLANG_FORMAT ?= clang-format-$(LLVM_VERSION)
CLANG_TIDY ?= clang-tidy-$(LLVM_VERSION)
ESBUILD ?= esbuild
# On Ubuntu, the bpftool on the PATH works only if the running kernel's own tools are installed.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool /usr/sbin/bpftool) bpftool)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo test lint bench deps clean

# The goals run in turn, so that deps comes first and tests have the machine to themselves.
ifeq ($(MAKELEVEL),0)
.NOTPARALLEL:
endif
PARALLEL = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

all:
	@+$(PARALLEL) products manuals

# With eBPF if sudo asks for no password, and otherwise in-process.
demo: all
	$(if $(SUDO),$(shell sudo -n true 2>/dev/null && echo sudo)) $(BUILD)/loopscope run -o $(BUILD)/demo.trace --html $(BUILD)/demo.html \
		-- $(BUILD)/examples/two-queues

clean:
	rm -rf $(BUILD)

include mk/build.mk mk/static.mk mk/node.mk mk/nodes.mk mk/test.mk mk/lint.mk mk/kernels.mk mk/deps.mk mk/install.mk tests/fuzz/fuzz.mk $(wildcard mk/page.mk tests/bench/bench.mk)
