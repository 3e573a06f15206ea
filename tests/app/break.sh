#!/usr/bin/env bash
# Gives every command bad files, a full disk, a closed pipe and a kill, under caps on memory and time. Each must end in a
# result or a clear error, and lose nothing. Usage: break.sh GPDIAL
set -uo pipefail
gpdial=$1
data=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../examples/data" && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory" || exit 1
export OPENBLAS_NUM_THREADS=1 # Its idle threads each reserve memory, which counts against the cap.
failures=0
RANDOM=1

report_failure() {
  echo "FAILED: $*"
  head -c 300 err
  failures=$((failures + 1))
}

run_with_limits() { (ulimit -c 0 -v 4000000 && exec timeout 60 "$gpdial" "$@") </dev/null 2>err; }

# The first argument is a pattern for the exit code. A failure must say why, in one line.
expect_exit_code() {
  run_with_limits "${@:2}" >out
  local code=$?
  [[ $code =~ ^($1)$ ]] || report_failure "gpdial ${*:2} gave $code"
  ((code == 0)) || [[ $(grep -c '^gpdial: ' err) == 1 ]] || report_failure "gpdial ${*:2} gave no message"
}

cp "$data"/{shop.csv,prices.csv,calls.jsonl} .
printf '%s\n' 'domain: shop/domain.yaml' 'dialogues: 30' 'test: {dialogues: 20}' 'outlook: {dialogues: 20}' >config.yaml
expect_exit_code 0 import shop.csv --out shop
expect_exit_code 0 train config.yaml --out good.gpd
expect_exit_code 0 gp fit prices.csv --y price --out good.gp

# A good file of the kind, then the command, with @ for the file.
readers=(
  'shop.csv import @ --out imported --force'
  'shop.csv eval good.gpd --catalogue @'
  'config.yaml train @ --out new.gpd'
  'config.yaml eval good.gpd --config @'
  'shop/domain.yaml train config.yaml --set domain=@ --out new.gpd'
  'good.gpd train config.yaml --resume @ --out new.gpd'
  'good.gpd eval @' 'good.gpd inspect @' 'good.gpd chat @' 'good.gpd simulate @' 'good.gpd serve @ --stdio'
  'calls.jsonl track config.yaml @'
  'calls.jsonl calibrate config.yaml @ --out new.yaml'
  'calls.jsonl train --resume good.gpd --from-log @ --dialogues 0 --out new.gpd'
  'prices.csv gp fit @ --y price' 'prices.csv gp predict good.gp @'
  'good.gp gp predict @' 'good.gp gp sample @'
  'config.yaml gp fit prices.csv --y price --kernel @'
)
: >empty
mkdir directory
truncate -s 5G huge
head -c 20000 "$gpdial" >program
head -c 200000 /dev/zero | tr '\0' '[' >deep
{
  echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]'
  for level in {1..12}; do echo "a$level: &a$level [$(printf "*a$((level - 1)), %.0s" {1..8})x]"; done
} >bomb
for reader in "${readers[@]}"; do
  read -r good command <<<"$reader"
  read -ra arguments <<<"$command"
  for bad in empty directory absent huge program deep bomb; do
    # The bomb's lines are also a table, of a sort.
    [[ $bad == bomb && $command == import* ]] || expect_exit_code 2 "${arguments[@]//@/$bad}"
  done
  for other in good.gpd good.gp; do [[ $other == "$good" ]] || expect_exit_code 2 "${arguments[@]//@/$other}"; done
  for _ in 1 2; do
    head -c $(((RANDOM * 32768 + RANDOM) % $(wc -c <"$good"))) "$good" >part
    expect_exit_code "$([[ $good == good.* ]] && echo 2 || echo '0|2')" "${arguments[@]//@/part}"
  done
done

# A limit on file size fails a write partway, as a full disk does.
cp good.gpd kept.gpd
cp good.gp kept.gp
for command in 'train config.yaml --seed 2 --out kept.gpd' 'gp fit prices.csv --y price --kernel rbf --out kept.gp' \
  'gp predict good.gp --out table.csv' 'import shop.csv --out full'; do
  read -ra arguments <<<"$command"
  (trap '' XFSZ && ulimit -f 1 && run_with_limits "${arguments[@]}" >out)
  (($? == 2)) || report_failure "gpdial $command on a full disk"
done
if ! cmp good.gpd kept.gpd || ! cmp good.gp kept.gp || [[ -e table.csv ]]; then
  report_failure "a full disk corrupted a file"
fi
[[ -z $(find . -name '*.tmp*') ]] || report_failure "a full disk left a temporary file"

for command in 'inspect good.gpd' 'eval good.gpd --json' 'simulate good.gpd --dialogues 200' 'chat good.gpd' \
  'gp predict good.gp --points 5000' 'track config.yaml calls.jsonl'; do
  read -ra arguments <<<"$command"
  run_with_limits "${arguments[@]}" >/dev/full
  (($? == 2)) || report_failure "gpdial $command with a full standard output"
  run_with_limits "${arguments[@]}" | true
  [[ ${PIPESTATUS[0]} =~ ^(0|2|141)$ ]] || report_failure "gpdial $command with a closed pipe"
done

for _ in {1..25}; do
  timeout --foreground --signal KILL "0.$(printf %03d $((1 + RANDOM % 90)))" \
    "$gpdial" train --resume kept.gpd --dialogues 30 >out 2>err
  expect_exit_code 0 inspect kept.gpd
done

((failures == 0)) && echo "Nothing broke."
