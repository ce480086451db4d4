#!/usr/bin/env bash
# Installs the current build, tests it with the checkout hidden, and uninstalls it.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

prefix="$scratch/my tools"
destdir=$scratch/destdir

# -o all: the build is complete, and root must not write into it.
run_make() {
    make -s -o all BUILD="$BUILD" "$@" >/dev/null
}

list_files() {
    (cd "$1" && find . | sort)
}

test_a_staged_installation_works_at_its_prefix() {
    (umask 077 && run_make install DESTDIR="$destdir" PREFIX="$prefix")
    [[ ! -e $prefix ]] || fail "make install wrote outside DESTDIR"
    ! grep -rlF "$destdir" "$destdir" || fail "the files listed above contain DESTDIR"
    mv "$destdir$prefix" "$prefix"
    copy_test_files "$scratch/user"
    run_with_empty_directory "$PWD" "$scratch/user/tests/install/use.sh" "$prefix"
}

# get_completions WORD...: prints bash's completions of the last WORD.
get_completions() (
    set +eu
    # shellcheck source=/dev/null
    . /usr/share/bash-completion/bash_completion && . "$prefix/share/bash-completion/completions/loopscope"
    COMP_WORDS=(loopscope "$@") COMP_CWORD=$# COMP_LINE="loopscope $*"
    COMP_POINT=${#COMP_LINE}
    _loopscope 2>/dev/null
    printf '%s\n' "${COMPREPLY[@]}"
)

test_the_manual_and_the_completions_have_every_option() {
    local commands command options option completions page
    commands=$("$BUILD/loopscope" --help | grep -oP '^  \K[a-z]+(?= +[A-Z])')
    for command in $commands; do
        expect_output "^$command\$" get_completions ""
        completions=$(get_completions "$command" -)
        page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/loopscope-$command.1")
        options=$("$BUILD/loopscope" "$command" --help | grep -oP '^  (-., )?\K--[a-z-]+')
        for option in $options; do
            expect_output "^$option\$" echo "$completions"
            expect_output "fB$option.fR" echo "$page"
        done
    done
    expect_output '^Makefile$' get_completions report --html Makef
    expect_output "^$$\$" get_completions run -p $$
    expect_output '^$' get_completions run --threshold Makef
    expect_output '^pkg-config$' get_completions run -- pkg-conf
    expect_output '^Could not trace' cat "$prefix/share/man/man1/loopscope.1"
}

test_uninstall_preserves_existing_files() {
    local before
    rm -r "$destdir"
    mkdir -p "$destdir"/opt/{bin,share/man/man1}
    touch "$destdir/opt/share/man/man1/other.1"
    before=$(list_files "$destdir")
    run_make install DESTDIR="$destdir" PREFIX=/opt LIBDIR=/opt/lib64
    run_make install DESTDIR="$destdir" PREFIX=/opt
    run_make uninstall DESTDIR="$destdir" PREFIX=/opt
    diff <(echo "$before") <(list_files "$destdir")
}

test_the_archive_has_all_build_inputs() {
    run_make dist BUILD="$scratch"
    tar -xf "$scratch/loopscope-$VERSION.tar.gz" -C "$scratch"
    make -n -C "$scratch/loopscope-$VERSION" products manuals test-programs >/dev/null
}

test_an_old_compiler_gets_one_message() {
    local output
    ! output=$(make -j2 BUILD="$scratch/old" CC='gcc -U__GNUC__ -D__GNUC__=12' 2>&1) || fail "the build succeeded with GCC 12"
    expect_output '^1$' grep -c 'requires GCC 16 or clang 22' <<<"$output"
    ! grep -E 'error:|  CC  ' <<<"$output" || fail "the build continued after the compiler check"
}

test_the_debian_files_agree_with_the_build() {
    local packages package
    expect_output "^loopscope \($VERSION\)" head -1 debian/changelog
    packages=$(make -n deps | grep -oP ' \K(?!libc6)\S+-dev\b')
    for package in $packages; do
        expect_output "^ ${package}[ ,]" cat debian/control
    done
    diff <(nm -Dj --defined-only "$BUILD/libloopscope.so") <(grep -oP '^ \K\w+' debian/libloopscope0.symbols)
}

while read -r test; do
    echo "  TEST  $test"
    "$test" </dev/null
done < <(grep -oP '^test_\w+' "$0")
