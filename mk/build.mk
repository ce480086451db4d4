# The products: libloopscope, the loopscope command and the examples.

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-unused-parameter -Wno-missing-field-initializers
BASE_FLAGS := -std=gnu23 -D_GNU_SOURCE -I. -Iruntime/include $(WARNINGS)
COMPILE = $(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(VARIANT_FLAGS) -MMD -MP
# Debug files are found by build id, which not every toolchain adds by default.
LINK = $(CC) $(CFLAGS) $(VARIANT_FLAGS) -Wl,--build-id $(LDFLAGS)

# $(call system_flags,PACKAGES): their headers, without their warnings.
system_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $1))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
# $(call objects_under,DIRECTORIES): the objects of all C files at any depth.
objects_under = $(call objects_of,$(sort $(shell find $1 -name '*.c')))

# Each object has this as an order-only prerequisite, so an old compiler gives one error.
.PHONY: check-compilers
check-compilers:
	@mk/check-compilers.sh '$(CC)' '$(CLANG)' $(GCC_VERSION) $(LLVM_VERSION)

$(BUILD)/obj/%.o: %.c | check-compilers
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) $(PART_FLAGS) -c $< -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# The runtime

RUNTIME_OBJECTS := $(call objects_under,runtime)
RUNTIME_LIBS := -luv -lpthread
SONAME := libloopscope.so.0

# Its code gets a section of its own, by which a stack tells it from the program's.
define compile_runtime
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -fPIC -fvisibility=hidden -fno-lto -fno-function-sections -c $< -o $@
	@objcopy $(foreach text,.text .text.startup .text.unlikely .text.unlikely.,--rename-section $(text)=loopscope_text) $@
endef

$(BUILD)/obj/runtime/%.o: runtime/%.c mk/build.mk | check-compilers
	$(compile_runtime)

$(BUILD)/libloopscope.a: $(RUNTIME_OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(RUNTIME_OBJECTS)
	@$(LINK) -shared -Wl,-soname,$(SONAME) $^ $(RUNTIME_LIBS) -o $@

$(BUILD)/libloopscope.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/loopscope.pc: packaging/pkg-config.sh Makefile
	@mkdir -p $(@D)
	@$< $(VERSION) '$(abspath runtime/include)' '$(abspath $(BUILD))' >$@

LIBRARIES := $(addprefix $(BUILD)/,libloopscope.a libloopscope.so loopscope.pc)

# The eBPF programs

MULTIARCH := $(shell uname -m)-linux-gnu
BPF_ARCH := $(subst x86_64,x86,$(subst aarch64,arm64,$(shell uname -m)))
BPF_FLAGS = -std=gnu23 -target bpf -mcpu=v3 -D__TARGET_ARCH_$(BPF_ARCH) -I. -Wall -Wextra \
	-Wno-unused-parameter -Wno-missing-field-initializers -idirafter /usr/include/$(MULTIARCH)
BPF_HEADERS := $(shell find bpf common/abi -name '*.h') $(shell find targets -name '*.bpf.h' -o -name '*_abi.h')
SKELETON := $(BUILD)/generated/loopscope.skel.h

$(BUILD)/generated/loopscope.bpf.o: bpf/dispatch/loopscope.bpf.c $(BPF_HEADERS) | check-compilers
	@mkdir -p $(@D)
	@echo "  BPF   $<"
	@$(CLANG) $(BPF_FLAGS) -O2 -g -fdebug-prefix-map=$(CURDIR)=. -c $< -o $@

$(SKELETON): $(BUILD)/generated/loopscope.bpf.o
	@$(BPFTOOL) gen skeleton $< name loopscope_bpf >$@

# The command

TOOL_PACKAGES := libbpf libdw libelf libzstd zlib glib-2.0 jansson
TOOL_FLAGS = $(call system_flags,$(TOOL_PACKAGES)) -isystem $(BUILD)/generated --embed-dir=$(BUILD)/generated \
	-DLOOPSCOPE_VERSION='"$(VERSION)"'
TOOL_LIBS = $(shell pkg-config --libs $(TOOL_PACKAGES)) -lm -lsupc++
CLI_LIBS = $(shell pkg-config --libs ncursesw libmicrohttpd)
# Only loopscope-static links these. An agent runs in the traced process, so neither command has it.
STATIC_OBJECTS := $(call objects_under,analyzer/frontends analyzer/lint analyzer/order reports/lint \
	reports/order cli/static)
CORE_OBJECTS := $(filter-out $(STATIC_OBJECTS) $(call objects_under,$(wildcard targets/*/agent)), \
	$(call objects_under,common tracer targets analyzer reports) $(call objects_of,cli/registry.c))
CLI_OBJECTS := $(filter-out $(STATIC_OBJECTS) $(CORE_OBJECTS),$(call objects_under,cli))
$(CORE_OBJECTS) $(CLI_OBJECTS): PART_FLAGS = $(TOOL_FLAGS)
$(call objects_of,tracer/capture/ebpf/*.c): $(SKELETON)
$(call objects_of,$(shell grep -rl LOOPSCOPE_VERSION cli reports tests --include='*.c')): Makefile

$(BUILD)/loopscope: $(CLI_OBJECTS) $(CORE_OBJECTS)
	@echo "  LINK  $@"
	@$(LINK) $^ $(TOOL_LIBS) $(CLI_LIBS) -o $@

# Programs on the runtime

EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

$(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(BUILD)/libloopscope.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(RUNTIME_LIBS) -o $@

.PHONY: products
products: $(LIBRARIES) $(BUILD)/loopscope $(EXAMPLES)
	@:
