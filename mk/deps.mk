# What each goal needs. PACKAGE=PROGRAM is installed only if that program is not on the PATH.

BUILD_NEEDS := gcc=$(firstword $(CC)) g++=g++ libc6-dev clang-$(LLVM_VERSION)=$(CLANG) bpftool=bpftool pkgconf=pkg-config \
	libbpf-dev libelf-dev libdw-dev libuv1-dev libzstd-dev zlib1g-dev libglib2.0-dev \
	libjansson-dev libncurses-dev libmicrohttpd-dev libclang-$(LLVM_VERSION)-dev systemtap-sdt-dev \
	esbuild=$(ESBUILD) jq=jq npm=npm scdoc=scdoc
NODE_NEEDS := nodejs=node npm=npm
SERVER_NEEDS := redis-server=redis-server nginx-light=nginx

NEEDS_test := libcriterion-dev libevent-dev libev-dev libxml2-utils=xmllint bpftrace=bpftrace chromium=chromium fonts-dejavu-core \
	$(NODE_NEEDS) $(SERVER_NEEDS) python3 tmux=tmux prometheus=prometheus curl=curl
NEEDS_test += bash-completion libclang-rt-$(LLVM_VERSION)-dev
NEEDS_fuzz := libclang-rt-$(LLVM_VERSION)-dev
NEEDS_deb := build-essential debhelper clang-$(LLVM_VERSION) jq pkgconf scdoc
NEEDS_deb += $(if $(wildcard /usr/include/node/node_api.h),,libnode-dev)
NEEDS_test-packages := $(NEEDS_deb) lintian debootstrap git=git $(NODE_NEEDS)
NEEDS_test-kernels := libcriterion-dev g++=g++ bpftrace=bpftrace $(NODE_NEEDS) $(SERVER_NEEDS) python3 \
	qemu-system-x86=qemu-system-x86_64 kmod
NEEDS_lint := libc6-dev-arm64-cross libcriterion-dev liblttng-ust-dev \
	clang-format-$(LLVM_VERSION)=$(CLANG_FORMAT) clang-tidy-$(LLVM_VERSION)=$(CLANG_TIDY) \
	shellcheck=shellcheck flake8=flake8 $(NODE_NEEDS)
NEEDS_bench := clang-tidy-$(LLVM_VERSION)=$(CLANG_TIDY) uftrace=uftrace bpftrace=bpftrace lttng-tools liblttng-ust-dev babeltrace2 time python3=python3 \
	wrk=wrk chromium=chromium fonts-dejavu-core $(NODE_NEEDS) $(SERVER_NEEDS)

deps:
	@mk/install-packages.sh $(sort $(BUILD_NEEDS) $(foreach goal,$(MAKECMDGOALS),$(NEEDS_$(goal))))
