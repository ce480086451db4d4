# loopscope-static: the commands that read C sources. Only it links libclang.

CLANG_HOME ?= /usr/lib/llvm-$(LLVM_VERSION)
CLANG_FLAGS = -isystem $(CLANG_HOME)/include \
	-DCLANG_RESOURCE_DIR='"$(CLANG_HOME)/lib/clang/$(LLVM_VERSION)"'
CLANG_RPATH = -Wl,-rpath,$(CLANG_HOME)/lib
CLANG_LIBS = -L$(CLANG_HOME)/lib $(CLANG_RPATH) -lclang

# Only a front end can include libclang's headers.
FRONTEND_OBJECTS := $(call objects_under,analyzer/frontends)
$(FRONTEND_OBJECTS): PART_FLAGS = $(TOOL_FLAGS) $(CLANG_FLAGS)
$(filter-out $(FRONTEND_OBJECTS),$(STATIC_OBJECTS)): PART_FLAGS = $(TOOL_FLAGS)

# An archive, so that only the parts in use are linked.
$(BUILD)/obj/tool.a: $(filter-out %/cli/main.o,$(CLI_OBJECTS)) $(CORE_OBJECTS)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/loopscope-static: $(STATIC_OBJECTS) $(BUILD)/obj/runtime/timer_lists.o $(BUILD)/obj/tool.a
	@echo "  LINK  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) $(CLANG_LIBS) -o $@

# It finds the runtime's headers here, as it does under an installation's prefix.
$(BUILD)/include/loopscope/%.h: runtime/include/loopscope/%.h
	@install -D -m 644 $< $@

products: $(BUILD)/loopscope-static $(patsubst runtime/%,$(BUILD)/%,$(wildcard runtime/include/*/*.h))
