# `make fuzz` runs each fuzzer for FUZZ_SECONDS, starting from the corpus of its last run.
# `make test-fuzz` makes a few runs from a fixed seed. A failing input is left in build/fuzzed*.

FUZZERS ?= trace batch heap elf source_map
FUZZ_SECONDS ?= 600

# Optimization costs more build time than it saves in a short run.
FUZZ_LEVEL = -O0
fuzz: FUZZ_LEVEL = -O1

SEEDS_trace := tests/traces/format-1/*.trace
SEEDS_elf := $(BUILD)/tests/programs/plain_epoll $(BUILD)/node/loopscope.node
SEEDS_source_map := tests/fuzz/source_map_seeds/*
RUNS_trace := 150
RUNS_batch := 300
RUNS_heap := 4000
RUNS_elf := 150
RUNS_source_map := 4000

$(call objects_of,tests/fuzz/*.c): PART_FLAGS = $(TOOL_FLAGS)

FUZZED_OBJECTS := $(filter-out $(call objects_of,*/live/*.c),$(CORE_OBJECTS))

$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(call objects_of,tests/fuzz/fuzz*.c) $(FUZZED_OBJECTS)
	@$(LINK) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

FUZZ_FLAGS = -seed=1 -runs=$(RUNS_$*)
fuzz: FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS)

# In the fuzzers' own build.
run-fuzzer-%: $(BUILD)/fuzz-%
	@mkdir -p $(BUILD)/inputs/$* $(if $(SEEDS_$*),&& cp $(SEEDS_$*) $(BUILD)/inputs/$*)
	@G_SLICE=always-malloc G_DEBUG=fatal-criticals $< -timeout=30 -rss_limit_mb=1536 -len_control=0 \
		-artifact_prefix=$(BUILD)/$*- $(FUZZ_FLAGS) $(BUILD)/inputs/$* >$<.log 2>&1 || \
		{ tail -n 80 $<.log; false; }
	@echo "  FUZZ  $*: $$(tail -n 1 $<.log)"

.PHONY: fuzz test-fuzz
test: test-fuzz

fuzz test-fuzz:
	@rm -rf $(BUILD)/fuzzed-O0/inputs
	@+$(PARALLEL) $(SEEDS_elf)
	@+$(PARALLEL) BUILD=$(BUILD)/fuzzed$(FUZZ_LEVEL) CC=$(CLANG) CFLAGS='$(FUZZ_LEVEL) -gline-tables-only' \
		VARIANT_FLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' SEEDS_elf='$(SEEDS_elf)' \
		FUZZ_FLAGS='$(value FUZZ_FLAGS)' $(FUZZERS:%=run-fuzzer-%)
