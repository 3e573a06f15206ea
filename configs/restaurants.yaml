# A bot for 150 restaurants. Only `domain` is needed: the rest spells out the defaults, as a place to start from.
# Try `gpdial train restaurants --set noise.error_rate=0.4`, or begin a file of your own with `extends: restaurants`.
domain: domains/restaurants.yaml    # Relative to this file.
seed: 1
dialogues: 4000
rules: default                      # Or `benchmark`: PyDial's tracker, actions and masks.

reward:
  success: 20
  turn: -1
  max_turns: 25

# Training meets many kinds of user, so that the policy does not depend on one.
user:
  temperament: mixed                # From the benchmark's `standard` user to its `unfriendly` one.
goals:
  constraints: [1, 5]               # Taken from a real row,
  peak: 0.8                         # and mostly three.
  unmatched: 0.1                    # The share of goals that nothing meets.
noise:
  error_rate: [0, 0.3]              # The chance that the first hypothesis is wrong, drawn for each dialogue.
  perfect: 0.15                     # The share of dialogues that are heard exactly, as typed ones are.

# Testing has its own `user`, `goals` and `noise`: the standard user, three constraints and 15% error.
test:
  dialogues: 5000
