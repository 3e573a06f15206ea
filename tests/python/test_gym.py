import copy
import pickle
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gpdial
from gpdial.gym import DialogueEnv


def run_episodes(env, choose, dialogues=200):
    rewards = []
    for number in range(dialogues):
        env.reset(seed=5 if number == 0 else None)
        total, over = 0, False
        while not over:
            _, reward, terminated, truncated, _ = env.step(choose(number))
            total, over = total + reward, terminated or truncated
        rewards.append(total)
    return np.mean(rewards)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("config", ["restaurants", "classic", "personal"])
def test_gymnasiums_checks_pass(config):
    check_env(gymnasium.make("gpdial/Dialogue-v0", config=config).unwrapped)


def test_a_benchmark_task_has_the_benchmarks_actions(checkout):
    data = checkout.parent / "shared/data/pydial"
    if not data.exists():
        pytest.skip("PyDial's domains are absent")
    env = DialogueEnv("env4-CR", data=data, rules="benchmark")
    check_env(env, skip_render_check=True)
    assert env.action_space.n == 14
    assert env.reset()[1]["action_mask"].sum() == 13


def test_actions_and_acts_earn_the_reward_that_eval_reports(agent):
    env = DialogueEnv(users="test")
    assert run_episodes(env, lambda _: env.advice()) == pytest.approx(
        gpdial.evaluate("handcrafted", config="restaurants", dialogues=200, seed=5)["reward"]
    )
    conversations = [agent.conversation() for _ in range(200)]
    assert run_episodes(env, lambda number: conversations[number].hear_acts(env.heard).act) == pytest.approx(
        gpdial.evaluate(agent, seed=5)["reward"]
    )


def test_masks_agree_and_observations_are_copies():
    env = DialogueEnv()
    first, info = env.reset(seed=1)
    kept = first.copy()
    assert info["action_mask"].dtype == np.int8
    assert (env.action_masks() == info["action_mask"]).all()
    env.step(env.action_space.sample(mask=info["action_mask"]))
    assert (first == kept).all()


@pytest.mark.parametrize(("patience", "ending"), [(2, "lost_patience"), (100, "out_of_turns")])
def test_a_hang_up_and_the_turn_limit_both_terminate(patience: int, ending: str) -> None:
    env = DialogueEnv(settings={"user.patience": patience})
    env.reset(seed=1)
    while not any((step := env.step("request(food)"))[2:4]):
        assert env.said == "request(food)"
    assert (step[2:4], step[4]["ending"], step[4]["is_success"]) == ((True, False), ending, False)
    with pytest.raises(gpdial.Error, match="reset"):
        env.step(0)


def test_a_success_at_the_turn_limit_is_paid_and_terminates() -> None:
    env = DialogueEnv(settings={"reward.max_turns": 3})
    last_steps = set()
    for seed in range(100):
        env.reset(seed=seed)
        for _ in range(3):
            _, reward, terminated, truncated, _ = env.step(env.advice())
            if terminated:
                break
        last_steps.add((reward, terminated, truncated))
    assert last_steps == {(19, True, False), (-1, True, False)}


def record_steps(env: DialogueEnv, step_count: int) -> list[object]:
    """Takes random legal actions from the environment's own generator, across episodes."""
    records: list[object] = []
    for _ in range(step_count):
        action = env.action_space.sample(mask=env.action_masks().astype(np.int8))
        observation, reward, terminated, _, _ = env.step(action)
        records.append((observation.tolist(), reward, terminated, env.said, env.heard, env.context))
        if terminated:
            env.reset()
    return records


def copy_by_pickle(env: DialogueEnv) -> DialogueEnv:
    restored: DialogueEnv = pickle.loads(pickle.dumps(env))
    return restored


@pytest.mark.parametrize("make_copy", [copy.deepcopy, copy_by_pickle])
@pytest.mark.parametrize("config", ["laptops", "classic", "personal"])
def test_a_copy_made_mid_episode_continues_like_the_original(
    config: str, make_copy: Callable[[DialogueEnv], DialogueEnv]
) -> None:
    env = DialogueEnv(config, settings={"noise.error_rate": 0.3})
    env.action_space.seed(1)
    env.reset(seed=3)
    record_steps(env, 30)
    env.reset()
    env.step("reqmore()")
    env.step(env.advice())
    duplicate = make_copy(env)
    assert record_steps(duplicate, 60) == record_steps(env, 60)


def test_action_masks_pickles_and_needs_no_file(tmp_path: Path) -> None:
    (tmp_path / "hats.csv").write_text("name,colour\nBowler,black\nFez,red\n")
    (tmp_path / "hats.yaml").write_text("domain: {type: hat, catalogue: hats.csv, name: name, search: [colour]}")
    env = DialogueEnv(tmp_path / "hats.yaml")
    unstarted = pickle.dumps(env)
    observation, _ = env.reset(seed=1)
    pickled_method = pickle.dumps(env.action_masks)
    for path in tmp_path.iterdir():
        path.unlink()
    assert pickle.loads(pickled_method)().tolist() == env.action_masks().tolist()
    assert pickle.loads(unstarted).reset(seed=1)[0].tolist() == observation.tolist()


def test_acts_and_numbers_give_the_same_observations_with_the_users_that_were_set():
    by_number = DialogueEnv(users="test", settings={"test.noise.error_rate": 0.4})
    by_act = DialogueEnv(users="test", settings={"noise.error_rate": 0.4})
    differing = 0
    for seed in range(100):
        by_number.reset(seed=seed)
        _, info = by_act.reset(seed=seed)
        while "ending" not in info:
            expected, *_ = by_number.step(by_number.advice())
            observation, *_, info = by_act.step(by_number.said)
            assert by_act.heard == by_number.heard
            differing += (observation != expected).any()
    assert differing <= 3  # An offer and an answer may be the very same act.
