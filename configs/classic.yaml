# Textbook GP-SARSA (Engel, Mannor and Meir 2005; Gašić and Young 2014) under the PyDial benchmark's rules.
# It is here to compare with: the default learner needs a tenth of the dialogues and ends up better.
extends: restaurants
rules: benchmark

learner:
  kernel:                     # A linear function of the belief, learned separately for each action.
    product:
      - linear: {over: [belief]}
      - delta: {over: [action]}
  noise: 5                    # σ, the deviation of a return around Q.
  discount: 1                 # γ
  margin: 0                   # No leaning toward the handcrafted policy.
  dictionary:
    method: online            # A point joins when it is met,
    threshold: 0.001          # if its residual in kernel space passes ν.
    size: 1000                # The cap for each action.
    shared_size: 1000
  schedule:
    method: incremental       # Update after every dialogue, and keep no old turns.
  target:
    backup: sarsa
    lambda: 1                 # Plain returns.
  exploration:
    method: independent       # Draw each action's Q on its own,
    scale: 3                  # three times as widely as the posterior.
    guided: 0                 # No help from the handcrafted policy at the start.
