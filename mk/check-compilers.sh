#!/bin/sh
# check-compilers.sh CC CLANG GCC_VERSION LLVM_VERSION
# Fails with one message if CC or CLANG is missing, or is older than the required major version.
set -eu
cc=$1 clang=$2 gcc_version=$3 llvm_version=$4

# satisfies_condition COMPILER CONDITION: evaluates CONDITION in the preprocessor of COMPILER.
satisfies_condition() {
    printf '#if !(%s)\n#error\n#endif\n' "$2" | $1 -E -x c - >/dev/null 2>&1
}

# fail_with_version VARIABLE COMPILER REQUIREMENT
fail_with_version() {
    version=$($2 --version 2>/dev/null | head -n 1)
    echo "$1=$2 is ${version:-not installed}. $3" >&2
    exit 1
}

satisfies_condition "$cc" "__GNUC__ >= $gcc_version || __clang_major__ >= $llvm_version" ||
    fail_with_version CC "$cc" "loopscope is C23 and requires GCC $gcc_version or clang $llvm_version.
On Debian: make deps all CC=clang-$llvm_version"
satisfies_condition "$clang" "__clang_major__ >= $llvm_version" ||
    fail_with_version CLANG "$clang" "The eBPF programs require clang $llvm_version.
On Debian: make deps all"
