# Also learns what each action leads to, and plans with that. See docs/extensions.md for what it gains.
extends: restaurants

learner:
  model:
    imagined: 2000    # In each refit, this many actions that were allowed but not taken are tried in the model.
    trust: 0.5        # Each counts as this share of a real turn, and less where the model is unsure.
    noise: 0.7        # Of an outcome, against a kernel of variance 1.
    kernel:           # It may read whatever the learner's kernel reads.
      product:
        - delta: {over: [action.type]}
        - sum:
            - matern32: {over: [dialogue, action.slot], lengthscale: 4}
            - linear: {over: [dialogue, action.slot], variance: 0.1}
