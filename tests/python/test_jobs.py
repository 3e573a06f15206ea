import json
import os
import signal
import subprocess
import threading

import numpy as np
import pytest
import threadpoolctl
from conftest import QUICK

import gpdial


def test_a_catalogue_becomes_a_bot(tmp_path):
    (tmp_path / "teas.csv").write_text(
        "name,colour,origin\nSencha,green,Japan\nAssam,black,India\nLongjing,green,China\n"
    )
    imported = gpdial.import_catalogue(tmp_path / "teas.csv", tmp_path / "teas", search=["colour", "origin"])
    assert (imported["rows"], imported["search_slots"]) == (3, ["colour", "origin"])
    agent = gpdial.train(tmp_path / "teas/train.yaml", dialogues=100, settings=QUICK)
    assert agent.conversation().hear("a green one from China").item["name"] == "Longjing"


def test_import_takes_the_price_and_the_encoding(tmp_path):
    source = tmp_path / "boats.csv"
    source.write_text("name,colour,Price A,Price B\nŁódź,red,80,40\nRaft,blue,60,30\n", encoding="cp1250")
    with pytest.raises(gpdial.Error, match="--price"):
        gpdial.import_catalogue(source, tmp_path / "boats", encoding="windows-1250")
    imported = gpdial.import_catalogue(source, tmp_path / "boats", price="Price B", encoding="windows-1250")
    assert sorted(imported["search_slots"] + imported["details"]) == ["Price B", "colour"]
    assert "Łódź" in imported["guesses"][-1]


def test_python_and_the_command_give_the_same_scores(agent, policy_file):
    command = json.loads(subprocess.check_output(["gpdial", "eval", policy_file, "--json"]))
    assert gpdial.evaluate(agent)["reward"] == gpdial.evaluate(policy_file)["reward"] == command["reward"]
    assert agent.training["reward"] == command["reward"]
    assert (
        gpdial.evaluate("handcrafted", config="restaurants", dialogues=200)["reward"]
        == agent.training["handcrafted"]["reward"]
    )
    assert gpdial.evaluate(agent, settings={"test.noise.error_rate": np.float64(0.6)})["reward"] < command["reward"] - 1


def test_progress_is_reported_and_can_stop_training():
    calls = []
    gpdial.train("restaurants", dialogues=50, settings=QUICK, progress=lambda *report: calls.append(report))
    assert calls[-1][:2] == (50, 50)
    stopped = gpdial.train("restaurants", dialogues=10**7, settings=QUICK, progress=lambda *_: np.False_).training
    assert stopped["interrupted"] and stopped["dialogues"] < 10**7
    with pytest.raises(ZeroDivisionError):
        gpdial.train("restaurants", dialogues=10**7, settings=QUICK, progress=lambda *_: 1 / 0)


@pytest.fixture
def press_ctrl_c_after():
    # A shell starts its background jobs with the signal ignored, and Python then leaves it so.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda seconds: threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT]).start()
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_from_a_thread_that_needs_the_gil_saves_and_raises(tmp_path, press_ctrl_c_after):
    press_ctrl_c_after(0.5)
    with pytest.raises(KeyboardInterrupt):
        gpdial.train("restaurants", dialogues=10**7, settings=QUICK, out=tmp_path / "p.gpd")
    assert gpdial.train(resume=tmp_path / "p.gpd", dialogues=1).training["dialogues"] > 1


@pytest.mark.parametrize("job", ["evaluate", "fit"])
def test_ctrl_c_ends_a_computation_that_would_take_hours(agent, job, press_ctrl_c_after):
    x = np.random.default_rng(1).normal(size=(1000, 20))
    press_ctrl_c_after(0.3)
    with pytest.raises(KeyboardInterrupt):
        if job == "evaluate":
            gpdial.evaluate(agent, dialogues=10**7)
        else:
            gpdial.Regressor(restarts=1000).fit(x, x[:, 0] ** 2)
    assert gpdial.evaluate(agent, dialogues=10)["turns"] > 0


def test_invalid_input_raises_the_librarys_messages(agent):
    with pytest.raises(gpdial.Error, match='Did you mean "error_rate"'):
        gpdial.train("restaurants", settings={"noise.eror_rate": 0.1})
    with pytest.raises(ValueError, match="cannot read absent.gpd"):
        gpdial.Agent("absent.gpd")
    with pytest.raises(gpdial.Error, match="at least one dialogue"):
        gpdial.evaluate(agent, dialogues=-5)


def test_numpys_threads_are_unchanged():
    with threadpoolctl.threadpool_limits(2):
        before = threadpoolctl.threadpool_info()
        gpdial.train("restaurants", dialogues=10, settings=QUICK)
        assert threadpoolctl.threadpool_info() == before


def test_an_agent_keeps_its_settings_under_another_config(policy_file):
    options = {"config": "laptops", "dialogues": 100}
    noisy = {"noise.error_rate": 0.5}
    assert (
        gpdial.evaluate(gpdial.Agent(policy_file, settings=noisy), **options)["reward"]
        == gpdial.evaluate(policy_file, settings=noisy, **options)["reward"]
    )
