#!/usr/bin/env bash
# use.sh PREFIX: runs the main commands of the installation at PREFIX. See copy_test_files in common.sh.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

export PATH="$1/bin:$PWD:$PATH" PKG_CONFIG_PATH="$1/lib/pkgconfig"
examples=$1/share/doc/loopscope/examples
cp tests/install/{sleeper.c,sleeper.js} "$scratch"
cd "$scratch"

expect_output "^loopscope $VERSION\$" loopscope --version
expect_output "^$VERSION\$" pkg-config --modversion loopscope
expect_output 'yes +The preload' loopscope doctor

# eval, because pkg-config escapes a space in a path.
eval "cc -g sleeper.c $(pkg-config --cflags --libs loopscope) -o shared"
eval "cc -g sleeper.c $(pkg-config --cflags loopscope) $(pkg-config --variable=libdir loopscope)/libloopscope.a -luv -o static"
for program in ./shared ./static 'node sleeper.js'; do
    # shellcheck disable=SC2086
    expect_output '^ +block(_l|L)oop +sleeper\.(c|js):[0-9]+' loopscope run -- $program
    expect_output '"source": *"ebpf"' loopscope report loopscope.trace --json
    expect_output '"name":"on(_t|T)imeout".*"queue":"timers"' loopscope report loopscope.trace --calls
    expect_output '<title>' cat loopscope.html
done

node -e 'setInterval(require("./sleeper.js"), 300)' >/dev/null &
server=$!
trap 'kill "$server"; rm -rf "$scratch"' EXIT
expect_output '"function": *"blockLoop"' bash -o pipefail -c "loopscope watch -p $server -d 60 | grep -m1 blockLoop"
expect_output '^ExecStart=loopscope watch' cat "$1/lib/systemd/system/loopscope-watch@.service"

chmod 777 .
expect_status 1 'error: blockLoop blocked the loop' \
    setpriv --reuid 65534 --regid 65534 --clear-groups loopscope check -- node sleeper.js
expect_status 1 'callback block_loop reaches usleep' loopscope lint sleeper.c
expect_output '"after_zero", *"after_one_second", *"immediate"' \
    echo "$(loopscope order --json "$examples/immediate-last.c" | tr -d '\n')"
