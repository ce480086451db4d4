#!/usr/bin/env bash
# Installs the Debian packages into a minimal chroot, tests them, and purges them.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

root=$scratch/root

run_in_chroot() {
    # shellcheck disable=SC2016
    unshare --mount sh -c 'for name in proc sys dev; do mount --rbind "/$name" "$0/$name" || exit; done
        exec chroot "$0" "$@"' "$root" env DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 "$@"
}

run_apt_get() {
    run_in_chroot apt-get -qq -y "$@" >/dev/null
}

lintian --allow-root --fail-on error,warning "$BUILD"/deb/*.changes

# shellcheck source=/dev/null
debootstrap --variant=minbase "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root" >/dev/null
copy_test_files "$root/user"
cp "$BUILD"/deb/*.deb "$root/user"
rm -f "$root"/user/*-dbgsym_*

cd "$root"
run_apt_get install /"$(echo user/loopscope_*.deb)"
! run_in_chroot dpkg-query -W | grep -E 'clang|llvm' || fail "the package loopscope depends on clang or LLVM"
expect_output '^ +blockLoop +sleeper.js' run_in_chroot loopscope run -- /user/node /user/tests/install/sleeper.js
expect_status 2 'install the package loopscope-lint' run_in_chroot loopscope lint

packages=(user/*.deb)
run_apt_get install --no-install-recommends "${packages[@]/#//}"
expect_status 1 'reaches usleep' run_in_chroot loopscope lint /user/tests/install/sleeper.c
! find etc run | grep loopscope || fail "the installation enabled or started a service"

run_apt_get install --no-install-recommends gcc pkgconf man-db fish zsh systemd
run_in_chroot /user/tests/install/use.sh /usr
expect_status 1 '^disabled' run_in_chroot systemctl is-enabled loopscope-watch@shop
run_in_chroot systemd-analyze verify loopscope-watch@shop.service
expect_output 'Write the trace to' run_in_chroot man loopscope record
expect_output '^--max-block' run_in_chroot fish -c 'complete -C "loopscope check --max-b"'
expect_output '^pkg-config' run_in_chroot fish -c 'complete -C "loopscope run -- pkg-conf"'
expect_output 'check --max-block' run_in_chroot zsh /user/tests/install/complete.zsh 'loopscope check --max-b'
expect_output '-- pkg-config' run_in_chroot zsh /user/tests/install/complete.zsh 'loopscope run -- pkg-confi'

run_apt_get purge '*loopscope*'
! find etc usr var/lib | grep loopscope || fail "the purge left the files listed above"
echo "The packages work."
