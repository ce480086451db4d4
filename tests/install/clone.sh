#!/usr/bin/env bash
# Installs from a fresh clone of the last commit, deletes the clone, and tests the installation.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

clone=$scratch/clone
git -c safe.directory="$PWD/.git" clone -q "file://$PWD" "$clone"
make -s -C "$clone" install dist PREFIX="$scratch/prefix" >/dev/null
tar -xf "$clone/build/loopscope-$VERSION.tar.gz" -C "$scratch"
diff -r -x .git -x build "$clone" "$scratch/loopscope-$VERSION"
rm -rf "$clone"

copy_test_files "$scratch/user"
run_with_empty_directory "$PWD" "$scratch/user/tests/install/use.sh" "$scratch/prefix"
make -s -C "$scratch/loopscope-$VERSION" uninstall PREFIX="$scratch/prefix"
[[ ! -e $scratch/prefix ]] || fail "make uninstall left $(find "$scratch/prefix")"
echo "The installation from a clone works."
