import http.server
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

import gpdial

THAI = {"acts": [{"act": "inform", "items": [{"slot": "food", "op": "=", "value": "thai"}], "score": 1}]}


def test_every_form_of_a_turn_gets_the_same_reply(agent):
    expected = agent.conversation().hear("thai food").act
    assert agent.conversation().hear_texts([("thai food", 1)]).act == expected
    assert agent.conversation().hear_acts('inform(food="thai")').act == expected
    assert agent.conversation().hear_json(THAI).act == expected
    explanation = agent.conversation(explain=True).hear_acts([("inform(food=thai)", 0.5)]).explanation
    assert explanation["heard"] == [{"act": 'inform(food="thai")', "score": 0.5}]
    assert 0 < explanation["outlook"]["mean"] < 20


@pytest.mark.parametrize("kind", ["trained", "moved", "handcrafted"])
def test_a_conversation_resumes_after_pickling_or_saving(agent, policy_file, kind):
    if kind != "trained":
        agent = gpdial.Agent(policy_file if kind == "moved" else "handcrafted", config="laptops")
    conversation = agent.conversation(explain=True)
    conversation.hear("thai food, or a light one")
    copies = [pickle.loads(pickle.dumps(conversation)), gpdial.Conversation(agent, conversation.save(), explain=True)]
    expected = conversation.hear("cheap")
    for reply in (copy.hear("cheap") for copy in copies):
        assert (reply.text, reply.explanation) == (expected.text, expected.explanation)


def test_bad_input_changes_nothing(agent):
    conversation = agent.conversation()
    conversation.hear("thai food")
    before = conversation.save()
    with pytest.raises(gpdial.Error, match="malformed act"):
        conversation.hear_acts("inform(food=")
    with pytest.raises(gpdial.Error, match="not valid JSON"):
        conversation.hear_json("Sure! Here are the acts:")
    assert conversation.save() == before
    with pytest.raises(gpdial.Error, match="damaged"):
        gpdial.Conversation(agent, before[1:])


def test_threads_can_share_a_conversation(agent):
    shared, alone = agent.conversation(), agent.conversation()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.hear, ["thai food"] * 400))
    for _ in range(400):
        alone.hear("thai food")
    assert shared.save() == alone.save()


def test_the_schema_admits_the_domains_acts_alone(agent, policy_file):
    schema = json.loads(subprocess.check_output(["gpdial", "inspect", policy_file, "--schema"]))
    assert schema == agent.schema()
    jsonschema.validate(THAI, schema)
    jsonschema.validate({"acts": [{"act": "request", "items": [{"slot": "phone"}], "score": 0.5}]}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(json.dumps(THAI).replace("thai", "martian")), schema)


def run_example(*command, stdin_text):
    return subprocess.run(
        [sys.executable, *command], input=stdin_text, capture_output=True, text=True, check=True
    ).stdout


def test_the_example_bot_replies(checkout):
    assert run_example(checkout / "examples/bot.py", stdin_text="thai food\nbye\nmore\n").splitlines()[2:] == [
        "Goodbye!"
    ]


def test_the_example_takes_its_acts_from_a_model(checkout, agent, policy_file):
    requests = []

    class Model(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps(THAI)}}]}).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        output = run_example(checkout / "examples/llm_bot.py", policy_file, url, "any", stdin_text="I crave tom yum\n")
    assert output.splitlines()[1] == agent.conversation().hear("thai food").text
    assert requests[0]["response_format"]["json_schema"]["schema"] == agent.schema()


def test_a_daemon_thread_in_the_library_lets_python_exit(policy_file):
    code = f"""
import gpdial, threading, time
conversation = gpdial.Agent({str(policy_file)!r}).conversation()
threading.Thread(target=lambda: [conversation.hear("thai") for _ in iter(int, 1)], daemon=True).start()
threading.Thread(target=lambda: gpdial.train("restaurants", dialogues=10**7), daemon=True).start()
time.sleep(0.2)"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_replies_pickle_and_invalid_paths_are_rejected(agent, tmp_path):
    reply = agent.conversation().hear("cheap thai food in the north")
    assert pickle.loads(pickle.dumps(reply)).text == reply.text
    with pytest.raises(gpdial.Error, match="NUL"):
        agent.save(f"{tmp_path}/notes\0.gpd")
    with pytest.raises(gpdial.Error, match="unknown field"):
        agent.conversation().hear_json({"x" + "é" * 40: 1})
