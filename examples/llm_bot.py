"""A bot whose NLU is a language model, behind any chat-completions API with structured output.

Usage: python llm_bot.py POLICY URL MODEL, where URL ends in /chat/completions. Any key goes in LLM_KEY.
The model only reads the user's words. The policy chooses what to say, and every fact comes from the catalogue.
"""

import json
import os
import sys
import urllib.request

import gpdial

policy, url, model = sys.argv[1:]
agent = gpdial.Agent(policy)
INSTRUCTIONS = "Give up to three hypotheses for the user's last message as dialogue acts, with their probabilities."


def parse_turn(system_text: str, user_text: str) -> str:
    body = {
        "model": model,
        "messages": [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "assistant", "content": system_text},
            {"role": "user", "content": user_text},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "turn", "strict": True, "schema": agent.schema()},
        },
    }
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("LLM_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=60) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


conversation = agent.conversation()
reply = conversation.start()
print(reply.text)
for line in sys.stdin:
    try:
        reply = conversation.hear_json(parse_turn(reply.text, line))
    except (OSError, gpdial.Error) as error:
        print(f"The model failed, so the built-in parser reads this turn: {error}", file=sys.stderr)
        reply = conversation.hear(line)
    print(reply.text)
    if reply.done:
        break
