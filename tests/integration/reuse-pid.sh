#!/bin/sh
# Usage: reuse-pid.sh BUILD_DIRECTORY, as the first process of a new pid namespace.
# Records into "t". The tracer is stopped from before its target's first poll until an untraced
# process has the target's pid and a loop.
set -e
programs=$1/tests/programs

wait_until() {
    attempts=0
    until "$@"; do
        test $((attempts += 1)) -lt 3000
        sleep 0.02
    done
}

mkfifo start input
(
    read -r _ <start
    "$programs/plain_epoll" nested &
    echo $! >pid
    wait
) &
parent=$!
"$1/loopscope" record -o t -p $parent &
tracer=$!
wait_until grep -q poll /proc/$tracer/wchan
kill -STOP $tracer
echo >start
wait $parent

pid=$(cat pid)
echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
"$programs/periodic" runtime <input >output &
test $! -eq "$pid"
exec 3>input
wait_until grep -q memfd:loopscope "/proc/$pid/maps"
kill -CONT $tracer
wait $tracer
