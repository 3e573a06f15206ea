"""Trains a bot for the bundled restaurants, and talks on the terminal."""

import sys

import gpdial

agent = gpdial.train("restaurants")  # Or gpdial.Agent("shop/policy.gpd").
conversation = agent.conversation()
print(conversation.start().text)
for line in sys.stdin:
    reply = conversation.hear(line)
    print(reply.text)
    if reply.done:
        break
