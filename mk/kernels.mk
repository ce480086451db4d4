# Other machines: the tracing tests under Debian's kernels in QEMU, and compiling for arm64.
# TEST_KERNELS=6.1 picks a kernel, and KERNEL_TESTS='waits/*' picks tests.

TEST_KERNELS ?= 6.1 6.12
KERNEL_PACKAGE_6.1 := linux-image-amd64
KERNEL_PACKAGE_6.12 := linux-image-6.12-amd64
KERNEL_SUITES := attach doctor epoll healthy launch node_launch node_stalls privacy stacks stall_e2e \
	termination text_report v8_frames waits
KERNEL_TESTS ?= @($(subst $() ,|,$(KERNEL_SUITES)))/*

$(BUILD)/kernels/%/initramfs: tests/kernels/unpack.sh tests/kernels/init.sh
	tests/kernels/unpack.sh $(KERNEL_PACKAGE_$*) $(@D)

.PHONY: test-kernels lint-arm64

# Without sanitizers, which an emulator would take hours over.
test-kernels: $(TEST_KERNELS:%=$(BUILD)/kernels/%/initramfs)
	@+$(PARALLEL) products test-programs test-nodes $(BUILD)/integration-tests
	status=0; for kernel in $(TEST_KERNELS); do \
		tests/kernels/boot.sh $(BUILD)/kernels/$$kernel env TEST_NODES='$(TEST_NODES)' \
			$(BUILD)/integration-tests --jobs 1 --filter '$(KERNEL_TESTS)' $(TEST_ARGS) || status=1; \
	done; exit $$status

# The libraries' own headers serve for any 64-bit machine, so only libc's and the kernel's are swapped.
ARM64_HEADERS := -isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include/$(MULTIARCH)
ARM64_SOURCES ?= $(shell grep -rlE '__x86_64__|__aarch64__' --include='*.c' common runtime tracer targets)

lint-arm64: $(patsubst %.c,$(BUILD)/lint/arm64/%.o,bpf/dispatch/loopscope.bpf.c $(ARM64_SOURCES))
	@:

$(BUILD)/lint/arm64/%.o: %.c | products
	@mkdir -p $(@D)
	@echo "  ARM64 $<"
	@$(CLANG) --target=aarch64-linux-gnu $(ARM64_HEADERS) $(LINT_FLAGS) -O2 -MMD -MP -c $< -o $@

$(BUILD)/lint/arm64/bpf/%.o: BPF_ARCH := arm64
$(BUILD)/lint/arm64/bpf/%.o: bpf/%.c
	@mkdir -p $(@D)
	@echo "  ARM64 $<"
	@$(CLANG) $(ARM64_HEADERS) $(BPF_FLAGS) -Werror -O2 -g -MMD -MP -c $< -o $@
