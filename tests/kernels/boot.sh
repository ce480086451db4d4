#!/usr/bin/env bash
# Usage: boot.sh DIRECTORY COMMAND...
# Runs COMMAND as root under the kernel that unpack.sh wrote to DIRECTORY, and exits with its status.
# The guest has no network, and cannot change the host's files.
set -euo pipefail
kernel_directory=$1
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
echo "export PATH=${PATH@Q}; cd ${PWD@Q} && uname -sr && $(printf '%q ' "${@:2}")" >"$results/command"

options='console=ttyS0 loglevel=2 panic=-1'
if [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
    machine_options=(-accel kvm -cpu host -smp 2)
else
    # The guest's clock counts its instructions, so delays do not depend on the host's speed.
    # That works for one CPU only. The kernel options reduce emulation time.
    machine_options=(-accel tcg -cpu Westmere -icount shift=0 -smp 1)
    options+=' mitigations=off norandmaps init_on_alloc=0'
fi

qemu-system-x86_64 "${machine_options[@]}" -m 4G -nodefaults -display none -serial stdio -no-reboot \
    -kernel "$kernel_directory/vmlinuz" -initrd "$kernel_directory/initramfs" -append "$options" \
    -virtfs local,path=/,mount_tag=host,security_model=none,multidevs=remap,readonly=on \
    -virtfs "local,path=$results,mount_tag=results,security_model=none" </dev/null
if [[ ! -s $results/status ]]; then
    echo "the guest shut down before the command exited" >&2
    exit 1
fi
exit "$(<"$results/status")"
