#!/usr/bin/env bash
# Imports each catalogue with no flags and trains on it, on one thread. Needs jq and GNU time.
set -euo pipefail

if (($# == 0)); then
  echo "Usage: bench/catalogues.sh FILE..." >&2
  exit 2
fi
gpdial=${GPDIAL:-$(dirname "${BASH_SOURCE[0]}")/../build/gpdial}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C OPENBLAS_NUM_THREADS=1
timed() { /usr/bin/time -a -o "$scratch/usage" -f '%e %M' "$gpdial" "$@" --json 2>/dev/null; }

printf '%-26s %7s %5s %8s %8s %7s %13s %13s\n' catalogue rows slots 'import s' 'train s' 'peak MB' learned handcrafted
for file; do
  rm -f "$scratch/usage"
  read -r rows slots < <(timed import "$file" --out "$scratch" --force | jq -r '[.rows, (.search_slots | length)] | @tsv')
  read -ra scores < <(timed train "$scratch/train.yaml" --seed 1001 --threads 1 |
    jq -r '[(., .handcrafted) | 100 * .success, .reward] | @tsv')
  { read -r import _ && read -r train kilobytes; } <"$scratch/usage"
  printf '%-26s %7d %5d %8.2f %8.1f %7d  %4.1f / %5.2f  %4.1f / %5.2f\n' \
    "${file##*/}" "$rows" "$slots" "$import" "$train" $((kilobytes / 1024)) "${scores[@]}"
done
echo
echo "Seconds are of the whole command, so train's include loading, saving and 10,000 test dialogues."
