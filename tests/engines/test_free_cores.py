from concurrent.futures import ThreadPoolExecutor

import torch

from spasm_hub.engines import free_cores


def in_new_thread(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def test_a_model_takes_the_cores_that_others_leave_and_takes_them_back(monkeypatch):
    clock = {"now": 0.0, "others": 0.0}
    monkeypatch.setattr(free_cores, "monotonic", lambda: clock["now"])
    monkeypatch.setattr(free_cores, "_seconds_of_others", lambda: clock["others"])
    monkeypatch.setattr(free_cores, "_own_cores", lambda: set(range(6)))
    usual = in_new_thread(torch.get_num_threads)

    def step(busy_cores):
        clock["now"] += 2
        clock["others"] += 2 * busy_cores
        free_cores.use_free_cores()
        assert in_new_thread(torch.get_num_threads) == usual
        return torch.get_num_threads()

    def run():
        free_cores.limit_threads(4)
        return [step(busy) for busy in (0, 0.3, 2, 2.7, 9, 0)]

    assert in_new_thread(run) == [4, 4, 4, 3, 1, 4]
