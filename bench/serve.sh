#!/usr/bin/env bash
# Loads a server on loopback: /v1/turn beside /health, then memory with 100,000 open conversations. Needs wrk and jq.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
seconds=${1:-5}
gpdial=${2:-$here/../build/gpdial}
if (($# > 2)) || [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "Usage: bench/serve.sh [SECONDS [GPDIAL]]" >&2
  echo "Each rate is measured for SECONDS, 5 by default. GPDIAL is build/gpdial by default." >&2
  exit 2
fi
for program in "$gpdial" wrk jq; do
  command -v "$program" >/dev/null && continue
  echo "$program is missing: run ./dev build, and install the packages wrk and jq" >&2
  exit 2
done
export LC_ALL=C
unset GPDIAL_TOKEN
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
mkfifo "$scratch/address"

# wrk has one thread, and so has the server unless THREADS says otherwise.
start() {
  "$gpdial" serve "$scratch/policy.gpd" --port 0 --threads "${THREADS:-1}" --json "$@" >"$scratch/address" &
  server=$!
  url=$(head -n 1 "$scratch/address" | jq -er .url)
}

stop() {
  kill "$server"
  wait "$server"
  server=
}

load() { wrk --threads 1 --connections 32 "$@"; }

rate() {
  load --duration "$seconds" "$@" |
    awk '/Non-2xx|Socket errors/ { print > "/dev/stderr"; exit 1 } /^Requests\/sec/ { printf "%d", $2 }'
}

memory() {
  start "${@:2}"
  load --duration 300 --script "$here/serve.lua" "${url}v1/turn" -- acts 100000 4 open | grep -x 'all answered' >/dev/null
  printf '%-28s %7d MB\n' "$1" "$(($(ps -o rss= -p "$server") * 1024 / 1000000))"
  stop
}

"$gpdial" train restaurants --out "$scratch/policy.gpd" --json >/dev/null

start
health=$(rate "${url}health")
printf '%-28s %7d requests/s\n' /health "$health"
for kind in acts text; do
  turns=$(rate --script "$here/serve.lua" "${url}v1/turn" -- "$kind" 10000 5)
  printf '%-28s %7d requests/s, %d%% of /health\n' "/v1/turn from $kind" "$turns" $((100 * turns / health))
done
stop

echo "Resident with 100,000 open conversations of four turns:"
memory "  without a log"
memory "  with --log" --log "$scratch/log.jsonl"
echo "  The log then held $(wc -l <"$scratch/log.jsonl") conversations."
