import csv
import io
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import spasm_hub
from spasm_hub import SpasmError, import_dialogues
from spasm_hub.cli import main
from spasm_hub.common.languages import notice_missing_checks
from spasm_hub.corpus.manifest import Source
from spasm_hub.runs.store import RunStore
from tests.support.recipes import ALL_METRICS, small_recipe, stored_dialogues


def rows(*numbers, **columns):
    return [
        {"chat": f"Bot: Welcome.\nUser: I want {n} pears.\nBot: Here.\nUser: Thanks.", **columns}
        for n in numbers
    ]


def as_bytes(table):
    return "".join(json.dumps(row) + "\n" for row in table).encode()


def state(folder):
    with RunStore(folder) as store:
        return store.dialogue_ids(), store.sources(), store.tallies(), store.domains()


def test_importing_twice_adds_and_counts_nothing(write, tmp_path):
    table, run = [*rows(1, 2, 2), {"chat": None}], tmp_path / "run"
    assert import_dialogues(write(table), "advice", run, license="mit").added == 2
    before = state(run)
    assert {t.reason: t.count for t in before[2]} == {"dialogue_duplicate": 1, "dialogue_empty": 1}
    again = import_dialogues([write(table), write(table, "copy.jsonl")], "advice", run)
    assert [(file.added, file.already_there) for file in again.files] == [(0, 2), (0, 2)]
    assert state(run) == before


def test_an_error_in_any_file_leaves_the_run_unchanged(write, tmp_path, monkeypatch):
    monkeypatch.setattr("spasm_hub.builder.importers.reading.DIALOGUES_AT_ONCE", 1)
    import_dialogues(write(rows(1)), "advice", run := tmp_path / "run")
    before = state(run)
    broken = write(as_bytes(rows(3, 4)).decode() + '{"chat": "User', "broken.jsonl")
    with pytest.raises(SpasmError, match=r"broken\.jsonl, line 3"):
        import_dialogues([write(rows(2)), broken], "education", run)
    assert state(run) == before


def test_a_licence_can_be_added_later_but_never_spreads_to_other_rows(write, tmp_path):
    run = tmp_path / "run"
    import_dialogues(write(rows(1)), "advice", run)
    import_dialogues(write(rows(1)), "advice", run, license="mit", credit="The Pear Shop")
    import_dialogues(write(rows(1, 2)), "advice", run)
    assert state(run)[1] == [Source(name="chats.jsonl", license="mit", credit="The Pear Shop")]
    for license in (None, "cc0-1.0"):
        with pytest.raises(SpasmError, match=r"licence mit.*--source"):
            import_dialogues(write(rows(3)), "advice", run, license=license)


def test_new_rows_never_change_the_credit_of_earlier_ones(write, tmp_path):
    import_dialogues(write(rows(1)), "advice", run := tmp_path / "run", credit="The Pear Shop")
    for credit in (None, "The Plum Shop"):
        with pytest.raises(SpasmError, match=r"credit The Pear Shop.*--source"):
            import_dialogues(write(rows(2)), "advice", run, credit=credit)


@pytest.mark.parametrize("options", [{"persona_column": "bio"}, {"domain": "education"}])
def test_the_same_lines_read_with_other_options_need_a_new_run(write, tmp_path, options):
    file, run = write(rows(1, 2, bio="You love pears.")), tmp_path / "run"
    import_dialogues(file, "advice", run)
    before = state(run)
    with pytest.raises(SpasmError, match=r"2 of these dialogues.*new --out"):
        import_dialogues(file, out=run, **{"domain": "advice"} | options)
    assert state(run) == before


def test_a_new_domain_name_gets_plain_prompts_and_a_run_keeps_its_own(write, tmp_path):
    run = tmp_path / "run"
    import_dialogues(write(rows(1)), "vineyard", run)
    import_dialogues(write(rows(2)), "docs/examples/shopping.yaml", run)
    import_dialogues(write(rows(3)), "shopping", run)
    prompts = sorted((d.domain, d.briefing.client_prompt) for d in stored_dialogues(run))
    assert prompts[0] == prompts[1] and "shop assistant" in prompts[0][1]
    assert prompts[2][0] == "vineyard" and "the user in a conversation" in prompts[2][1]


def test_imports_are_judged_built_and_valid(write, tmp_path, server):
    table = [*rows(1, 2, persona="You love pears."), *rows(3), {"chat": None}]
    import_dialogues(write(table), "orchard", run := tmp_path / "run", license="cc-by-4.0")
    spasm_hub.judge(run, small_recipe(server, ALL_METRICS))
    dataset = spasm_hub.build(run)
    assert spasm_hub.validate(dataset).ok
    built = dataset.scan("orchard").collect().to_dicts()
    assert len(built) == 3
    for row in built:
        assert row["line_to_line"] is not None and row["source"] == "chats.jsonl"
        assert (row["prompt_to_line"] is None) == (row["persona"] is None)
    targets = dataset.scan("kto").collect()["completion"].to_list()
    assert {target[0]["content"] for target in targets} >= {"Thanks.", "I want 1 pears."}
    card = (dataset.folder / "README.md").read_text()
    assert "cc-by-4.0" in card.replace("\\", "") and str(tmp_path) not in card


def test_a_hub_dataset_with_its_licence(hub, tmp_path):
    files = {
        "README.md": b"---\nlicense: cc-by-4.0\n---\n",
        "train.jsonl": as_bytes(rows(1, 2)),
        "test.jsonl": as_bytes(rows(3)),
    }
    hub.create("owner/pears", files=files)
    run = tmp_path / "run"
    assert import_dialogues("owner/pears", "advice", run, split="test", credit="Kim").added == 1
    assert import_dialogues("owner/pears@main", "advice", run).added == 2
    assert state(run)[1] == [Source(name="owner/pears", license="cc-by-4.0", credit="Kim")]
    for name, options, message in [
        ("owner/pears", {"split": "tests"}, "Did you mean 'test'"),
        ("owner/pears", {"config": "ripe"}, "'ripe'(.|\n)*--config"),
        ("owner/plums", {}, "no file owner/plums.*The Hub has no"),
        ("owner/plums.csv", {}, "is not a file"),
    ]:
        with pytest.raises(SpasmError, match=message):
            import_dialogues(name, "advice", run, **options)
    assert not hub.seen("GET", "plums.csv")


def test_a_hub_dataset_whose_files_differ_in_shape_is_named(hub, tmp_path):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    tables = {"train.jsonl": turns, "test.jsonl": [turn | {"weight": 1} for turn in turns]}
    hub.create("owner/mixed", files={n: as_bytes([{"messages": t}]) for n, t in tables.items()})
    with pytest.raises(SpasmError, match="download a file of it"):
        import_dialogues("owner/mixed", "advice", tmp_path / "run")


def test_the_command_accounts_for_every_row(write, tmp_path):
    path = write([*rows(1, 2), {"chat": None}])
    command = ["import", str(path), "--domain", "advice", "--out", str(tmp_path / "run")]
    shown = CliRunner().invoke(main, command).stdout
    assert "3 dialogues read, 2 added" in shown and "dropped 1: empty (first at line 3)" in shown
    (file,) = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["files"]
    assert file["already_there"] == 2
    assert file["dropped"] == {"empty": {"count": 1, "first": "line 3"}}


@pytest.mark.parametrize("depth", [190, 900])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"text":', "}")])
def test_deeply_nested_content_in_a_cell_is_read_or_counted(imported, opening, closing, depth):
    cell = '[{"role":"user","content":%s},{"role":"assistant","content":"Yes?"}]'
    table = io.StringIO()
    contents = [f'{opening * depth}"Deep"{closing * depth}', '"Plain"']
    csv.writer(table).writerows([["messages"], *([cell % content] for content in contents)])
    result, _ = imported(table.getvalue(), "chats.csv")
    assert (result.added, list(result.dropped)) == ((2, []) if depth < 200 else (1, ["unreadable"]))


def test_sigterm_leaves_no_text_outside_the_run_and_the_run_unchanged(write, tmp_path):
    import_dialogues(write(rows(1)), "advice", run := tmp_path / "run")
    before = state(run)
    (scratch := tmp_path / "scratch").mkdir()
    code = """if True:
        import os, signal, sys
        from spasm_hub.builder.importers import importing, reading
        reading.DIALOGUES_AT_ONCE, reading._DIALOGUES_PER_NOTICE = 2, 4
        reading.notice = lambda _: os.kill(os.getpid(), signal.SIGTERM)
        importing.import_dialogues(sys.argv[1], "advice", sys.argv[2])
    """
    command = [sys.executable, "-c", code, write(rows(*range(2, 9))), run]
    ended = subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, check=False)
    assert (ended.returncode, list(scratch.iterdir())) == (-signal.SIGTERM, [])
    assert state(run) == before


def test_only_a_built_dataset_needs_no_domain(write, tmp_path):
    with pytest.raises(SpasmError, match="Give --domain"):
        import_dialogues(write(rows(1)), out=tmp_path / "run")


def test_other_columns_are_named_and_kept_only_on_request(imported, capsys):
    table = rows(1, question="How many?", chat_id=7, student_profile="I count.")
    result, [dialogue] = imported(table)
    assert (result.other_columns, dialogue.scenario) == (["question"], {})
    assert "not imported: question. " in capsys.readouterr().err
    result, [dialogue] = imported(table, scenario_columns="question")
    assert (result.other_columns, dialogue.scenario) == ([], {"question": "How many?"})
    table = "id,turn,role,text,mood\n1,1,user,Hi,calm\n1,2,bot,Hello,\n"
    assert imported(table, "chats.csv")[0].other_columns == ["mood"]


def test_a_dry_run_shows_who_is_the_client_and_writes_nothing(write, tmp_path):
    path, run = write(rows(*range(5), persona="You love pears.")), tmp_path / "run"
    command = ["import", str(path), "--dry-run", "--out", str(run)]
    shown = CliRunner().invoke(main, command).stdout
    assert "line 1: the client is 'user', the responder 'bot'" in shown
    assert "persona: You love pears.\n    responder: Welcome.\n    client: I want 0 pears." in shown
    assert "3 pears" not in shown and "it adds 5 dialogues" in shown
    (file,) = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["files"]
    assert file["samples"][0]["lines"][0] == ["responder", "Welcome."]
    assert list(tmp_path.iterdir()) == [path]
    import_dialogues(path, "advice", run)
    before = {file: file.read_bytes() for file in run.iterdir()}
    assert import_dialogues(path, "advice", run, dry_run=True).files[0].already_there == 5
    assert {file: file.read_bytes() for file in before} == before
    built = import_dialogues(spasm_hub.build(run).folder, dry_run=True).files[0]
    assert (built.added, built.samples[0].persona) == (5, "You love pears.")


@pytest.mark.parametrize("domain", ["advice", "vineyard"])
def test_each_imports_language_reaches_its_rows_and_prompts(write, tmp_path, domain):
    for number, language in enumerate(["es", "zh-Hans", None]):
        import_dialogues(write(rows(number)), domain, tmp_path / "run", language=language)
    told = {
        d.language: " ".join(map(str, vars(d.briefing).values()))
        for d in stored_dialogues(tmp_path / "run")
    }
    assert "Escribe solo" in told["es"] and "Write only" in told[None]
    assert not re.search("[a-z]{3}", told["zh-Hans"].replace("zh-Hans", ""))
    assert not re.search(r"\b(the|you|your)\b", told["es"], re.I)


def test_a_language_with_no_file_says_once_which_checks_are_off(imported, capsys):
    notice_missing_checks.cache_clear()
    [dialogue] = imported(rows(1), domain="vineyard", language="fi")[1]
    assert dialogue.language == "fi" and "only in Finnish" in dialogue.briefing.client_prompt
    assert capsys.readouterr().err.count("no phrase lists for the language 'fi'") == 1


def test_the_language_is_recorded_only_if_it_is_stated(imported):
    assert imported(rows(1))[1][0].language is None
    assert imported(rows(1), language="en-GB")[1][0].language == "en-GB"
