# The formatters and linters. Any warning, the compiler's too, is an error.

SOURCE_DIRECTORIES := common runtime bpf tracer targets analyzer reports cli examples tests
C_FILES = $(shell find $(SOURCE_DIRECTORIES) -name '*.[ch]')
LINTED = $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c,$(C_FILES)))
LINT_FLAGS = $(BASE_FLAGS) $(TEST_FLAGS) $(CLANG_FLAGS) $(NODE_API_FLAGS) -Itests/bench -Werror

.PHONY: lint-c lint-headers lint-layers lint-symbols lint-format lint-scripts format
lint:
	@+$(PARALLEL) lint-format lint-scripts lint-page lint-headers lint-layers lint-symbols lint-c lint-arm64

format:
	@$(CLANG_FORMAT) -i $(C_FILES)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	@! grep -Pzl '(?s)/\* ((?!\*/).)*\n *\*/' $(C_FILES) | sed 's/$$/: a comment spills its end onto another line/' | grep .

# Users include the public headers from older C, and from C++.
HEADER_CHECK = -Iruntime/include -Wall -Wextra -pedantic-errors -Werror -fsyntax-only \
	$(wildcard runtime/include/*/*.h)

lint-headers:
	@$(CC) -std=c11 -x c $(HEADER_CHECK)
	@$(CXX) -std=c++11 -x c++ $(HEADER_CHECK)

lint-scripts:
	@shellcheck -x .ci/run mk/*.sh packaging/*.sh packaging/*.bash tests/*/*.sh
	@flake8 --max-line-length 100 tests

# Only cli/ and reports/ print, and only cli/ exits. _exit() is left to children that we fork.
TOOL_OBJECTS = $(CORE_OBJECTS) $(STATIC_OBJECTS)
QUIET_OBJECTS = $(RUNTIME_OBJECTS) $(ADDON_OBJECTS) \
	$(filter-out $(BUILD)/obj/cli/% $(BUILD)/obj/reports/%,$(TOOL_OBJECTS))
PRINTS := stdout|stderr|(__)?v?printf(_chk)?|puts|putchar|perror|v?warnx?|g_print(err)?|g_log(_structured.*)?
EXITS := exit|quick_exit|v?errx?|error

# $(call forbid,SYMBOLS,OBJECTS)
forbid = symbols=$$(nm -Au $2) && ! echo "$$symbols" | grep -E ' U ($1)$$'

lint-layers:
	@edges=$$(awk -f mk/layers.awk $(C_FILES)) && echo "$$edges" | tsort >/dev/null

# The last line checks that the emitter links with libc alone.
lint-symbols: products
	@$(call forbid,$(PRINTS)|$(EXITS),$(QUIET_OBJECTS))
	@$(call forbid,$(EXITS),$(filter $(BUILD)/obj/reports/%,$(TOOL_OBJECTS)))
	@$(LINK) -shared -Wl,--no-undefined $(call objects_under,runtime/emitter) -o $(BUILD)/obj/emitter.so

lint-c: $(LINTED)
	@:

$(BUILD)/lint/%.c.ok: %.c .clang-tidy | products
	@mkdir -p $(@D)
	@echo "  LINT  $<"
	@$(CC) $(LINT_FLAGS) -O2 -MMD -MP -MT $@ -S $< -o $(@:.ok=.s)
	@$(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
	@touch $@

$(BUILD)/lint/bpf/%.c.ok: bpf/%.c $(BPF_HEADERS) .clang-tidy
	@mkdir -p $(@D)
	@echo "  LINT  $<"
	@$(CLANG_TIDY) --quiet $< -- $(BPF_FLAGS) -Werror -fno-caret-diagnostics
	@touch $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
