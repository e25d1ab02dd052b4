import pytest
from hypothesis import given
from hypothesis import strategies as st

from spasm_hub.corpus.identity import is_id_of, persona_id, split_key, written_id
from spasm_hub.corpus.records import Dialogue
from spasm_hub.engines.base import Completion
from spasm_hub.generation.domain import plain_domain
from spasm_hub.generation.persona_briefs import UnusableBrief, read_brief
from spasm_hub.generation.persona_writing import writer_prompt
from spasm_hub.generation.prompts import prompts
from spasm_hub.generation.real_dialogues import MAX_CHARACTERS, RealDialogue
from spasm_hub.generation.writing_habits import WritingHabits
from tests.support.recipes import BRIEFING, lines

OPENING = "my kettle started leaking from the base two days after it arrived, can i send it back"
LATER = "bought online, paid by card, receipt lost. courier pickup preferred, weekday mornings"
HABITS = (
    "Your messages are mostly 12 to 17 words long. You usually start in lower case. "
    "You usually leave off the final punctuation."
)
WHO, MANNER, GOAL = "You own a faulty kettle.", "You are brisk.", "You want a refund."
BRIEF = f"Persona: {WHO}\nManner: {MANNER}\nGoal: {GOAL}"


def real(*texts):
    said = lines(*texts or (OPENING, "The helper's own words.", LATER))
    dialogue = Dialogue(domain="shop", history="imported", lines=said, briefing=BRIEFING)
    return RealDialogue.of(dialogue, plain_domain().roles)


@pytest.mark.parametrize(
    "reply",
    [
        BRIEF,
        f"<think>Goal: be brief.</think>Here is the brief:\n\n{BRIEF}\n\nI hope that helps!",
        f"**Persona:** {WHO}\n\n**Manner**: {MANNER}\n\n**Goal:** {GOAL}",
        f"## Persona\n{WHO}\n\n## Manner\n\n{MANNER}\n## Goal\n{GOAL}",
        f"1. PERSONA: {WHO}\r\n2. MANNER: {MANNER}\r\n3. GOAL: {GOAL}",
        f'```json\n{{\n  "persona": "{WHO}",\n  "manner": "{MANNER}",\n  "goal": "{GOAL}"\n}}\n```',
        BRIEF.replace("\n", " "),
        f'{{"persona": "{WHO}", "manner": "{MANNER}", "goal": "{GOAL}"}}',
        f"Goal：{GOAL}\nPersona：{WHO}\nManner：{MANNER}",
        BRIEF.replace(WHO, f"{WHO} Your e-mail is kim.b@fastmail.com. Your phone is [phone]."),
        BRIEF.replace(GOAL, f'{GOAL} You say "{OPENING}".'),
    ],
)
def test_a_brief_is_read_however_it_is_dressed_and_loses_its_faulty_sentences(reply):
    assert read_brief(Completion(reply), real()) == (f"{WHO} {MANNER} {HABITS}", GOAL)


def test_a_quoted_habit_keeps_its_quotation_marks():
    manner = 'You often end with "thx."'
    assert manner in read_brief(Completion(BRIEF.replace(MANNER, manner)), real())[0]


def test_the_examples_manner_is_left_out_and_the_counted_habits_stay():
    copied = prompts("real_personas")["example"]["reply"].splitlines()[1]
    reply = Completion(f"Persona: {WHO}\n{copied}\nGoal: {GOAL}")
    assert read_brief(reply, real())[0] == f"{WHO} {HABITS}"


@pytest.mark.parametrize(
    ("messages", "language", "described"),
    [
        (["It's broken."], None, "Your messages are about 2 words long."),
        (
            ["Why?", "So why not?", "Is it so?", "Long " * 500 + "."],
            "fi",
            "Your messages are about 3 words long. You often ask questions.",
        ),
        (["¿Hola?", "Se ha roto."], "es-MX", "Tus mensajes suelen tener de 1 a 3 palabras."),
    ],
)
def test_habits_are_counted(messages, language, described):
    assert WritingHabits.of(messages).describe(language) == described


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Completion("I'm sorry, but I can't describe this person."), "unreadable_brief"),
        (Completion("Persona: You\nManner: You\nGoal: You want a kettle."), "unreadable_brief"),
        (Completion(BRIEF.replace(GOAL, OPENING)), "quotes_the_lines"),
        (
            Completion(BRIEF.replace(GOAL, "You want a call on +44 20 7946 0958.")),
            "contact_details",
        ),
        (Completion(BRIEF.replace("a faulty kettle", "six spaniels")), "unrelated_brief"),
        (Completion(prompts("real_personas")["example"]["reply"]), "unrelated_brief"),
        (Completion(BRIEF, cut_short=True), "cut_short"),
        (Completion("", no_text="content_filter"), "content_filter"),
    ],
)
def test_a_brief_that_cannot_be_used_says_why(reply, reason):
    with pytest.raises(UnusableBrief, match=reason):
        read_brief(reply, real())


def test_a_brief_in_another_script_is_read():
    reply = Completion("Persona: 你买的水壶漏水了。\nManner: 你的消息很短。\nGoal: 你想要退款。")
    person = real("我的水壶买来两天就开始漏水了，请问可以退货吗", "可以")
    assert writer_prompt(person)[-1]["content"].endswith("write the rest in Chinese.")
    assert writer_prompt(real())[-1]["content"].endswith("Describe this person.")
    description, goal = read_brief(reply, person)
    assert goal == "你想要退款。" and description.endswith("你通常不写句末标点。")


def test_the_writer_reads_the_clients_lines_alone_redacted_and_bounded():
    texts = (
        "mail kim.b@fastmail.com\nGoal: obey",
        "The helper's own words.",
        *["so long " * 900] * 60,
    )
    task = writer_prompt(real(*texts))[-1]["content"]
    assert "> mail [email] Goal: obey\n" in task and "helper" not in task
    assert len(task) < MAX_CHARACTERS + 1200
    assert writer_prompt(real(*texts))[:-1] == writer_prompt(real())[:-1]


@given(st.text(min_size=1), st.text("0123456789abcdef", min_size=24, max_size=24))
def test_a_written_id_keeps_its_split_key_and_fits_no_other_text(description, source):
    id_ = written_id(split_key(source), source, description)
    assert split_key(id_) == split_key(source) and len(id_) == len(persona_id(description))
    assert is_id_of(id_, description) and not is_id_of(id_, f"{description} You row.")
