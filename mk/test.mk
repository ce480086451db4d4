# The tests: three Criterion programs, and the small programs that they trace.
# TEST_ARGS goes to Criterion, as in TEST_ARGS="--filter 'timers/*'".

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TEST_FLAGS = $(TOOL_FLAGS) $(call system_flags,criterion) -DCLANG='"$(CLANG)"' -DSOURCE_DIR='"$(CURDIR)"' \
	-DBUILD_DIR='"$(abspath $(BUILD))"' -DPLAIN_BUILD_DIR='"$(abspath $(BUILD:/sanitized=))"'
TEST_LIBS = $(shell pkg-config --libs criterion) $(TOOL_LIBS)

RUNTIME_TEST_OBJECTS := $(call objects_of,tests/runtime/*.c)
SUPPORT_OBJECTS := $(call objects_of,tests/support/*.c tests/runtime/program_generate.c)
UNIT_TEST_OBJECTS := $(call objects_of,tests/unit/*.c)
INTEGRATION_TEST_OBJECTS := $(call objects_of,tests/integration/*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
$(RUNTIME_TEST_OBJECTS) $(SUPPORT_OBJECTS) $(UNIT_TEST_OBJECTS) $(INTEGRATION_TEST_OBJECTS): PART_FLAGS = $(TEST_FLAGS)

$(BUILD)/runtime-tests: $(RUNTIME_TEST_OBJECTS) $(BUILD)/libloopscope.a
	@$(LINK) $^ $(TEST_LIBS) $(RUNTIME_LIBS) -o $@

$(BUILD)/unit-tests: $(UNIT_TEST_OBJECTS)
$(BUILD)/integration-tests: $(INTEGRATION_TEST_OBJECTS)
$(BUILD)/unit-tests $(BUILD)/integration-tests: $(SUPPORT_OBJECTS) $(CORE_OBJECTS)
	@$(LINK) $^ $(TEST_LIBS) -o $@

$(call objects_of,tests/doubles/*.c): PART_FLAGS = $(TOOL_FLAGS)

$(BUILD)/loopscope-hidden-v8: $(BUILD)/obj/tests/doubles/v8_versions.o $(CLI_OBJECTS) $(CORE_OBJECTS)
	@$(LINK) -Wl,--wrap=v8_get_versions $^ $(TOOL_LIBS) $(CLI_LIBS) -o $@

$(BUILD)/tests/programs/%: $(BUILD)/obj/tests/programs/%.o $(BUILD)/libloopscope.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(RUNTIME_LIBS) -o $@

# $(call sanitized,TARGETS): builds them with sanitizers.
sanitized = $(PARALLEL) BUILD=$(SANITIZED) VARIANT_FLAGS='$(SANITIZERS)' $1

.PHONY: test-runtime test-unit test-integration test-programs test-examples
test: test-unit test-integration test-page test-examples

test-programs: $(TEST_PROGRAMS) $(BUILD)/loopscope-hidden-v8
	@:

test-runtime:
	@+$(call sanitized,$(SANITIZED)/runtime-tests)
	$(SANITIZED)/runtime-tests $(TEST_ARGS)

# In parallel, and without root.
test-unit: test-runtime
	@+$(PARALLEL) products test-programs node_modules
	@+$(call sanitized,products $(SANITIZED)/unit-tests)
	$(SANITIZED)/unit-tests $(TEST_ARGS)

# As root, and one at a time: these tests measure real delays.
test-integration:
	@+$(PARALLEL) products test-programs test-nodes node_modules
	@+$(call sanitized,products test-programs $(SANITIZED)/integration-tests)
	$(SUDO) env PATH="$$PATH" TEST_NODES='$(TEST_NODES)' \
		$(SANITIZED)/integration-tests --jobs 1 $(TEST_ARGS)

# Runs `check` on the examples with the current user's privileges, as a user's CI would.
test-examples: all
	$(BUILD)/loopscope check --config examples/loopscope.conf -- mk/run-examples.sh $(BUILD)/examples
