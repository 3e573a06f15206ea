#!/usr/bin/env bash
# Times gpdial on one core beside PyDial's release of March 2018. Needs jq and GNU time.
set -euo pipefail

# A row is a task, a policy, a number of dialogues, and the CPU seconds that PyDial took for them on one Zen 4 core
# with its logging off. A learner's dialogues are for training; a fixed policy's are simulated. PyDial simulates
# about 20 dialogues a second with the handcrafted policy.
rows="\
env1-CR  classic     4000   534
env3-CR  classic     4000   1153
env3-CR  classic     400    104
env3-SFR classic     400    523
env3-CR  handcrafted 100000 5000"

if (($# < 1 || $# > 2)) || [[ ! -d $1 ]]; then
  echo "Usage: bench/pydial.sh DATA [GPDIAL]" >&2
  echo "DATA is the folder of PyDial's *-rules.json and *-dbase.db files. GPDIAL is build/gpdial by default." >&2
  exit 2
fi
data=$1
gpdial=${2:-$(dirname "${BASH_SOURCE[0]}")/../build/gpdial}
for program in "$gpdial" jq /usr/bin/time; do
  command -v "$program" >/dev/null && continue
  echo "$program is missing: run ./dev build, and install the packages jq and time" >&2
  exit 2
done
usage=$(mktemp)
trap 'rm -f "$usage"' EXIT
export LC_ALL=C OPENBLAS_NUM_THREADS=1

printf '%-9s %-12s %9s %8s %6s %8s %7s %9s %7s\n' task policy dialogues seconds 'CPU s' 'peak MB' reward 'PyDial s' ratio
while read -r task policy dialogues theirs; do
  case $policy in
    handcrafted | random) timed=test_seconds counts=(--test "$dialogues") ;;
    *) timed=train_seconds counts=(--train "$dialogues" --test 500) ;;
  esac
  result=$(/usr/bin/time -o "$usage" -f '%U %S %M' "$gpdial" benchmark --data "$data" --tasks "$task" \
    --policy "$policy" --rules benchmark "${counts[@]}" --threads 1 --json)
  read -r user system kilobytes <"$usage"
  read -r seconds cpu reward ratio < <(jq -r ".results[0] | [.$timed, $user + $system, .reward, $theirs / .$timed] | @tsv" \
    <<<"$result")
  printf '%-9s %-12s %9d %8.3f %6.2f %8d %7.2f %9d %6.0fx\n' \
    "$task" "$policy" "$dialogues" "$seconds" "$cpu" $((kilobytes / 1024)) "$reward" "$theirs" "$ratio"
done <<<"$rows"
echo
echo "The ratio is of the seconds, by the clock. CPU s and peak MB are of the whole run, loading and testing included."
jq -r .machine <<<"$result"
