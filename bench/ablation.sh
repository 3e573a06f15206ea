#!/usr/bin/env bash
# The default learner and rules with one part taken away at a time. Needs jq.
set -euo pipefail

if (($# < 1 || $# > 2)) || [[ ! -d $1 ]]; then
  echo "Usage: bench/ablation.sh DATA [GPDIAL]" >&2
  exit 2
fi
gpdial=${2:-$(dirname "${BASH_SOURCE[0]}")/../build/gpdial}

shared='{matern32: {over: [dialogue], lengthscale: 3, variance: 64}}'
moves='{matern32: {over: [dialogue, action.slot], lengthscale: 3, variance: 4}}'
by_type="{product: [{delta: {over: [action.type]}}, $moves]}"
advice='{delta: {over: [action.advised]}}'

# A name, the rules, and the change.
rows="\
Nothing|benchmark|learner={}
The shared part|benchmark|learner.kernel={sum: [$by_type, $advice]}
Sharing between slots|benchmark|learner.kernel={sum: [$shared, {product: [{delta: {over: [action]}}, $moves]}, $advice]}
Bootstrapping|benchmark|learner.target={backup: sarsa, lambda: 1}
Cutting the trace|benchmark|learner.target.trace_regret=1e9
The cap on regret|benchmark|learner.target.max_regret=1e4
Exploration|benchmark|learner.exploration.scale=0
All use of the handcrafted policy|benchmark|learner={margin: 0, exploration: {guided: 0}, kernel: {sum: [$shared, $by_type]}}
Fixed kernel parameters|benchmark|learner.tune=300
Nothing|default|learner={}
The Bayesian tracker|default|tracker.kind=focus
All use of the handcrafted policy|default|learner={margin: 0, exploration: {guided: 0}, kernel: {sum: [$shared, $by_type]}}"

printf '%-36s %-10s %8s %7s\n' 'taken away' rules success reward
while IFS='|' read -r name rules change; do
  read -r success reward < <("$gpdial" benchmark --data "$1" --tasks env3-CR,env3-SFR,env4-LAP,env6-SFR --rules "$rules" \
    --train 400 --test 1000 --seeds 3 --seed 1001 --set "$change" --json | jq -r '.mean | [100 * .success, .reward] | @tsv')
  LC_ALL=C printf '%-36s %-10s %8.1f %7.2f\n' "$name" "$rules" "$success" "$reward"
done <<<"$rows"
