# A policy that is told each user's group, and learns what to ask of whom.
extends: personal-blind

context:                      # What a conversation's `context` may hold. A number is written as age: {range: [18, 90]}.
  group: [layperson, expert]  # A simulated user's context is {group: its group's name}, unless that group sets one.

learner:
  kernel:
    sum:
      # The default kernel, which all users share. It is all that serves a user with no context, or an unknown one.
      - matern32: {over: [dialogue], lengthscale: 3, variance: 64}
      - product:
          - delta: {over: [action.type], fixed: [variance]}
          - matern32: {over: [dialogue, action.slot], lengthscale: 3, variance: 4}
      - delta: {over: [action.advised]}
      # How each group differs from that: in how good a situation is,
      - product:
          - delta: {over: [context.group], fixed: [variance]}
          - matern32: {over: [dialogue], lengthscale: 3, variance: 2}
      # and in how good each action is, slot by slot.
      - delta: {over: [context.group, action], variance: 1}

  # The handcrafted policy knows nothing of groups, so this one leans on it less than by default, and trusts its own Q
  # more. That pays from several hundred dialogues on.
  margin: 0.3
  noise: 2.5
  target: {lambda: 0.7}
