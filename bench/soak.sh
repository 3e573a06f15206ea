#!/usr/bin/env bash
# Holds a logging server under load on loopback, and prints its memory each tenth of the time. Needs wrk and jq.
# Usage: bench/soak.sh [SECONDS]
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
seconds=${1:-600}
gpdial=${GPDIAL:-$here/../build/gpdial}
unset GPDIAL_TOKEN
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
mkfifo "$scratch/address"
"$gpdial" train restaurants --dialogues 400 --out "$scratch/policy.gpd" --json >/dev/null
"$gpdial" serve "$scratch/policy.gpd" --port 0 --json --log "$scratch/log" >"$scratch/address" &
server=$!
url=$(head -n 1 "$scratch/address" | jq -er .url)
for tenth in {1..10}; do
  kind=$( ((tenth % 2)) && echo acts || echo text)
  wrk --threads 1 --connections 32 --duration $((seconds / 10)) --script "$here/serve.lua" "${url}v1/turn" -- "$kind" 10000 5 |
    awk '/Non-2xx|Socket errors/ { print; exit 1 } /requests in/ { printf "%9d turns", $1 }'
  printf '%6d MB resident\n' $(($(ps -o rss= -p "$server") * 1024 / 1000000))
  : >"$scratch/log"
  kill -HUP "$server"
done
