#!/bin/busybox sh
# shellcheck shell=dash
# The guest's init process. Its root is an overlay: a tmpfs over the host's read-only root.
# It runs /results/command, and writes the exit status to /results/status.
set -e
/bin/busybox --install -s /bin
for module in /modules/*; do
    insmod "$module"
done

mkdir /host /layer /guest /results
mount -t 9p -o trans=virtio,msize=512000,cache=loose,ro host /host
mount -t 9p -o trans=virtio,msize=512000 results /results
mount -t tmpfs -o mode=755 none /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work none /guest

cd /guest
mount -t proc none proc
mount -t sysfs none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t devtmpfs none dev
mkdir -p dev/pts dev/shm
mount -t devpts none dev/pts
mount -t tmpfs none dev/shm
mount -t tmpfs -o mode=755 none run
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
echo +cpu >sys/fs/cgroup/cgroup.subtree_control
ip link set lo up

mkdir run/results run/tmp
chmod 1777 run/tmp
mount --move /results run/results
exec switch_root . /bin/bash -c \
    'TMPDIR=/run/tmp bash /run/results/command; echo $? >/run/results/status; echo o >/proc/sysrq-trigger; sleep infinity'
