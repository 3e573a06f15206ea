# Two groups of users, and a policy that cannot tell them apart. `personal` is the same with context.
extends: laptops

groups:       # Each changes what it names of `user`, `goals` and `noise`, for training and for testing.
  layperson:
    share: 0.5
    goals: {slots: [use, price, weight]}    # The slots that they may constrain.
  expert:
    share: 0.5
    goals: {slots: [brand, price, memory, storage]}
