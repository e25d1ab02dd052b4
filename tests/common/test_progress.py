from spasm_hub.common.progress import Progress


def test_the_time_left_is_given_only_after_a_whole_round(monkeypatch):
    monkeypatch.setattr("spasm_hub.common.progress.time.monotonic", lambda: 0)
    progress = Progress("Dialogues", 40, done=8)
    progress.at_once = 16
    monkeypatch.setattr("spasm_hub.common.progress.time.monotonic", lambda: 60)
    progress.done += 1
    assert str(progress) == "Dialogues: 9/40, 1.0/min"
    progress.done += 15
    assert str(progress) == "Dialogues: 24/40, 16.0/min, 0:01:00 left"
