# The benchmarks. BENCH names the groups to run, as in BENCH="echo size"; the default is all.
# BENCH_SCALE=0.1 makes every run a tenth as long.

BENCH_SCALE := 1
BENCH_SOURCES := tests/bench/programs
BENCH_BUILD := $(BUILD)/bench
BENCH_OBJECTS := $(BUILD)/obj/bench
BENCH_PROGRAMS := $(addprefix $(BENCH_BUILD)/,chain chain-uftrace chain-lttng chain-probes \
	chain-no-probes echo_runtime echo_libuv echo_client untraced_process scale_workload \
	map_stack)

# $(call bench_variant,NAME,FLAGS): the rule that compiles a variant of any source with FLAGS.
define bench_variant
$(BENCH_OBJECTS)/$1/%.o: %.c
	@mkdir -p $$(@D)
	@echo "  CC    $$< ($1)"
	@$$(COMPILE) $2 -c $$< -o $$@
endef

# A tick takes a few cycles, so code alignment matters more than the probes do.
BENCH_ALIGNED := -fPIC -fvisibility=hidden -falign-functions=64 -falign-loops=64

$(eval $(call bench_variant,uftrace,-pg))
$(eval $(call bench_variant,lttng,-DWITH_LTTNG))
$(eval $(call bench_variant,probes,$(BENCH_ALIGNED)))
$(eval $(call bench_variant,no-probes,$(BENCH_ALIGNED) -DLS_NO_PROBES))

# $(call bench_chain,VARIANT,MORE_SOURCES): the objects of one build of the chain.
bench_chain = $(patsubst %.c,$(BENCH_OBJECTS)/$1/%.o,$(BENCH_SOURCES)/chain.c $(wildcard $2))

$(BENCH_BUILD)/chain: $(call objects_of,$(BENCH_SOURCES)/chain.c) $(BUILD)/libloopscope.a
$(BENCH_BUILD)/chain-uftrace: $(call bench_chain,uftrace) $(BUILD)/libloopscope.a
$(BENCH_BUILD)/chain-lttng: $(call bench_chain,lttng) $(BUILD)/libloopscope.a
$(BENCH_BUILD)/chain-lttng: BENCH_LIBS = $(shell pkg-config --libs lttng-ust)
$(BENCH_BUILD)/chain-probes: $(call bench_chain,probes,runtime/*.c runtime/*/*.c)
$(BENCH_BUILD)/chain-no-probes: $(call bench_chain,no-probes,runtime/*.c runtime/*/*.c)
$(BENCH_BUILD)/echo_runtime: $(call objects_of,$(BENCH_SOURCES)/echo_runtime.c) \
	$(BUILD)/libloopscope.a
$(BENCH_BUILD)/scale_workload: $(call objects_of,$(BENCH_SOURCES)/scale_workload.c) \
	$(BUILD)/libloopscope.a
$(BENCH_BUILD)/echo_libuv: $(call objects_of,$(BENCH_SOURCES)/echo_libuv.c)
$(BENCH_BUILD)/echo_client: $(call objects_of,$(BENCH_SOURCES)/echo_client.c)
$(BENCH_BUILD)/untraced_process: $(call objects_of,$(BENCH_SOURCES)/untraced_process.c)
$(BENCH_BUILD)/map_stack: $(call objects_of,$(BENCH_SOURCES)/map_stack.c) $(CORE_OBJECTS)
$(BENCH_BUILD)/map_stack: BENCH_LIBS = $(TOOL_LIBS)
$(call objects_of,$(BENCH_SOURCES)/map_stack.c): PART_FLAGS = $(TOOL_FLAGS)

$(BENCH_PROGRAMS):
	@mkdir -p $(@D)
	@$(LINK) $^ $(RUNTIME_LIBS) $(BENCH_LIBS) -o $@

$(BENCH_BUILD)/node_modules/blocked-at:
	npm install --prefix $(BENCH_BUILD) --silent --no-save --ignore-scripts blocked-at@1

.PHONY: bench-programs
bench-programs: $(BUILD)/tests/programs/check_cases
bench-programs: $(BENCH_PROGRAMS) $(BENCH_BUILD)/node_modules/blocked-at node_modules
	@:

bench: all
	@+$(PARALLEL) bench-programs
	@$(SUDO) env PATH="$$PATH" python3 -B tests/bench --build $(BUILD) --scale $(BENCH_SCALE) $(BENCH)
