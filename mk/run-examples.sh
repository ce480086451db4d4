#!/usr/bin/env bash
# run-examples.sh DIRECTORY: runs each example in DIRECTORY, and sends the server one line.
set -euo pipefail

"$1/two-queues"
"$1/immediate-last"

coproc server { exec "$1/echo-server"; }
server_pid=$!
trap 'kill "$server_pid"' EXIT
read -r -t 30 listen_message <&"${server[0]}"
exec {client}<>"/dev/tcp/127.0.0.1/${listen_message##*:}"
echo hello >&"$client"
read -r -t 30 reply <&"$client"
[[ $reply == hello ]]
