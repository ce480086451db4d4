# shellcheck shell=bash
# Helpers for the installation tests, which run as root from the repository root.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
chmod 755 "$scratch"
cd "$(dirname "$0")/../.."

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect_output PATTERN COMMAND...: fails unless COMMAND exits with 0 and its output matches PATTERN.
expect_output() {
    expect_status 0 "$@"
}

# expect_status STATUS PATTERN COMMAND...: the same, for the exit status STATUS.
expect_status() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    ((status == $1)) || fail "${*:3}: expected exit status $1, got $status: $output"
    grep -qE -- "$2" <<<"$output" || fail "${*:3}: no match for '$2' in: $output"
}

# copy_test_files DIRECTORY: copies the files that use.sh needs to run without the checkout.
copy_test_files() {
    mkdir -p "$1/tests"
    cp -r tests/install "$1/tests"
    cp "$NODE" "$1/node"
}

# run_with_empty_directory DIRECTORY COMMAND...: runs COMMAND with an empty tmpfs on DIRECTORY.
run_with_empty_directory() {
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount -t tmpfs none "$0" && cd / && exec "$@"' "$@"
}
