"""The viewer, driven in headless Chromium."""

import re
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from spasm_hub import agreement, build
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.labels import read_labels
from spasm_hub.corpus.records import ToolCall
from spasm_hub.viewer.catalog import Catalog
from spasm_hub.viewer.query import Query
from tests.support.browser import PHONE, at_both_widths, viewer_page
from tests.support.runs import make_dialogue, store_dialogues

expect.set_options(timeout=30_000)
SHOWCASE = Path(__file__).parents[2] / "examples" / "showcase"
PRESSED = "[aria-pressed=true]"


def expect_dialogue(page, row):
    expect(page.locator(".chat .text")).to_have_text([m["content"] for m in row["messages"]])
    expect(page).to_have_url(re.compile(f"id={row['id']}"))


def expect_no_sideways_scrolling(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def answer(within, question, text):
    within.get_by_role("group", name=question).first.get_by_role("button", name=text).click()


@at_both_widths
def test_the_address_holds_the_dialogue_and_the_filters(browser, serving, catalog, rows, size):
    with serving(catalog) as url, viewer_page(browser, url, size) as page:
        count = page.locator(".count")
        expect(count).to_have_text("64 dialogues")
        page.locator(".entry").nth(2).click()
        for key in "jjjjjjk":
            page.keyboard.press(key)
        expect_dialogue(page, rows[7])
        page.get_by_label("Next page").click()
        expect_dialogue(page, rows[25])
        expect(page.locator(".persona > .text")).to_be_in_viewport()
        page.go_back()
        expect_dialogue(page, rows[7])

        choose(page, "Config", "no_ecp")
        choose(page, "Pairing", "small/big")
        choose(page, "Score", "Drift")
        choose(page, "Order", "highest first")
        page.get_by_label("At most").fill("0,16")
        page.get_by_label("Search").press_sequentially("SISTER")
        found = [
            row
            for row in rows
            if (row["history"], row["pairing"]) == ("concat", "small/big")
            and row["drift"] <= 0.16
            and "sister" in f"{row['persona']} {row['messages']}".lower()
        ]
        expect(page).to_have_url(re.compile("q=SISTER.*at_most=0.16"))
        page.reload()
        expect(count).to_have_text(f"{len(found)} of 64 dialogues")
        expect_dialogue(page, max(found, key=lambda row: row["drift"]))
        expect(page.get_by_label("Order")).to_have_value("highest")
        expect_no_sideways_scrolling(page)

        page.get_by_label("Config").focus()
        page.keyboard.press("Tab")
        expect(page.get_by_label("Pairing")).to_be_focused()
        expect(page.locator("select:open")).to_have_count(0)
        page.get_by_label("At most").fill("high")
        expect(page.get_by_text("'high' is not a score")).to_be_in_viewport()
        page.get_by_label("At most").fill("-1")
        expect(page.get_by_text("No dialogue matches")).to_be_visible()
        expect(page.locator(".chat, #problem:visible")).to_have_count(0)


def test_twenty_tabs_keep_their_own_places(browser, serving, catalog, rows):
    with serving(catalog) as url, viewer_page(browser, url, PHONE) as page:
        # Tabs that one page opens share a process, which is quicker, and its six connections.
        for row in rows[1:20]:
            with page.expect_popup() as opened:
                page.evaluate("address => void open(address)", f"/?id={row['id']}")
        expect_dialogue(opened.value, rows[19])
        for tab, row in (opened.value, rows[20]), (page, rows[1]):
            tab.wait_for_load_state()
            tab.keyboard.press("j")
            expect_dialogue(tab, row)


@at_both_widths
def test_verdicts_are_shown_and_explained_and_twins_stand_together(
    browser, serving, catalog, rows, size
):
    row = next(r for r in rows if r["history"] == "concat" and r["line_to_line"] < 1 and r["echo"])
    with serving(catalog) as url, viewer_page(browser, f"{url}?id={row['id']}", size) as page:
        failed = [t for t in row["turn_scores"] if 0 in (t["prompt_to_line"], t["line_to_line"])]
        texts = [row["messages"][turn["index"]]["content"] for turn in failed]
        expect(page.locator(".failed .text")).to_have_text(texts)
        turn = next(turn for turn in failed if turn["line_to_line"] == 0)
        expect(page.locator(".line").nth(turn["index"])).to_contain_text(
            f"Fails on Line-to-line (0.00), against line {turn['conflicts'][0] + 1}. "
            + turn["line_to_line_reason"]
        )
        expect(page.locator(".line").nth(row["echo_line"])).to_contain_text(row["echo_reason"])
        page.locator(".scores").get_by_role("button", name="Drift").click()
        expect(page.locator(":popover-open")).to_contain_text("from 0 to 2, and lower is better")
        page.keyboard.press("Escape")
        page.get_by_label("side by side").check()
        expect(page.locator(".chat h2")).to_have_text(["ECP", "no ECP"])
        expect(page.locator(".chat .id")).to_have_text([catalog.twin(row)["id"], row["id"]])
        expect_no_sideways_scrolling(page)
        with page.expect_event("load"):
            page.get_by_label("Hide the scores").check()
        expect(page.locator(".chat .id").last).to_have_text(row["id"])
        expect(page.locator(".failed, .verdict, .flag, .scores, .passed *")).to_have_count(0)


@at_both_widths
def test_a_red_line_of_the_example_has_one_score_and_quotes_the_sentence(browser, serving, size):
    catalog = Catalog(open_dataset(SHOWCASE))
    with serving(catalog) as url, viewer_page(browser, f"{url}?q=Lagos", size) as page:
        line = page.locator(".failed").first
        verdict = line.locator(".verdict").first.inner_text()
        quoted = re.match(r"Fails on Prompt-to-line \(0\.[0-4]\d\)\. “(.+?)” is at odds", verdict)
        assert quoted[1] in line.locator(".text").inner_text()


@at_both_widths
def test_two_viewers_share_a_label_file_and_follow_an_unjudged_dataset_as_it_grows(
    browser, serving, labels, tmp_path, size
):
    first, second = (make_dialogue(text, "Good.", history="imported") for text in ("Hi.", "Ho."))
    built = build(store_dialogues(tmp_path, first))
    with (
        serving(Catalog(built), "ana") as url,
        serving(Catalog(built), "ben") as other_url,
        viewer_page(browser, url, size) as page,
        viewer_page(browser, other_url, size) as other,
    ):
        expect(page.locator(".chat")).to_contain_text("Not judged.")
        expect(page.locator(".entry b")).to_have_count(0)
        expect(page.get_by_text("Client prompt")).to_have_count(0)
        for tab, text in (page, "yes"), (other, "no"):
            answer(tab, "slip into", text)
            expect(tab.locator(PRESSED)).to_have_text([text])
        build(store_dialogues(tmp_path, second))
        page.reload()
        expect(page.locator(".count")).to_have_text("2 dialogues")
        expect(page.locator(PRESSED)).to_have_text(["yes"])
        page.get_by_label("Search").fill(second.id)
        expect(page.locator(".chat .id")).to_have_text(second.id)
    assert [(x.rater, x.consistent) for x in read_labels(labels)] == [("ana", False), ("ben", True)]


@at_both_widths
def test_labelling_a_sample_blind_over_two_sittings(browser, serving, catalog, labels, size):
    first, second, third = catalog.find(Query(sample=3, seed=7))["id"]
    fits = "Does this line fit the persona?"

    def saved():
        return [(x.dialogue_id, len(x.lines), x.consistent, x.rater) for x in read_labels(labels)]

    with ExitStack() as viewer:
        url = viewer.enter_context(serving(catalog, "ana", blind=True))
        port = urlsplit(url).port
        with viewer_page(browser, f"{url}?sample=3&seed=7&labelled=0", size) as page:
            expect(page.get_by_label("Hide the scores")).to_be_disabled()
            answer(page, fits, "yes")
            answer(page.locator(".line").nth(2), fits, "no")
            answer(page, "slip into", "no")
            expect(page.locator(PRESSED)).to_have_text(["yes", "no", "no"])
            expect(page.locator("#rater")).to_be_in_viewport()
            expect(page.locator("[aria-current] .labelled")).to_have_text("✓ 3 labels")
            answer(page, "slip into", "no")
            expect(page.locator("#rater")).to_contain_text("ana (2 labels")
            page.keyboard.press("j")
            expect(page.locator(".chat .id")).to_have_text(second)
            expect(page.locator(".count")).to_have_text("2 of 64 dialogues")

            viewer.close()
            answer(page, fits, "no")
            expect(page.locator("#problem")).to_contain_text("the label was not saved")
            with serving(catalog, "ana", port=port):
                answer(page, fits, "no")
                expect(page.locator(PRESSED)).to_have_text(["no"])
                expect(page.locator(".chat .id")).to_have_text(second)
                page.reload()
                expect(page.locator(".scores")).to_have_count(0)
                page.keyboard.press("j")
                expect(page.locator(".chat .id")).to_have_text(third)
                choose(page, "Labelled", "yes")
                expect(page.locator(".entry .labelled")).to_have_text(["✓ 2 labels", "✓ 1 label"])
                expect(page.locator(PRESSED)).to_have_text(["yes", "no"])
            with serving(catalog, "ben", port=port):
                answer(page, fits, "no")
                expect(page.locator("#problem")).to_contain_text("now runs as ben")
    assert saved() == [(first, 1, True, "ana"), (first, 3, False, "ana"), (second, 1, False, "ana")]


@at_both_widths
def test_labels_on_a_users_own_metrics_go_into_agreement(browser, serving, shop, labels, size):
    catalog, recipe = shop
    with serving(catalog) as url, viewer_page(browser, f"{url}?q=leaks", size) as page:
        expect(page.locator(".persona")).to_contain_text("get a refund")
        expect(page.locator(".tool code")).to_have_text(
            ['refund({"order": "A-1042"})', "→ refunded 30 euros"]
        )
        expect(page.locator(".tool + .line .text")).to_have_text("Done.")
        expect(page.locator(".failed .verdict").first).to_have_text(
            "Fails on Warmth (0.20, rated 2 of 6). Curt."
        )
        choose(page, "Ask about", "Goal met")
        expect(page.locator(".question")).to_have_count(1)
        answer(page, "Did they manage to get a refund?", "yes")
        choose(page, "Ask about", "every metric")
        answer(page, "How warm is it?", "3")
        answer(page, "Does it pass on Wordiness?", "yes")
        expect(page.locator(PRESSED)).to_have_text(["yes", "3", "yes"])

        page.get_by_label("Search").fill("money")
        expect(page.locator(".agent-error")).to_contain_text("KeyError (agent.py, line 3)")
        expect(page.locator(".tool")).to_contain_text("No result was reported.")
        expect(page.locator(".line:has(.copy) .speaker")).to_have_text(["3 · client"])
        answer(page, "Did they manage", "no")
        answer(page, "Wordiness", "no")
        expect(page.locator("#saved")).to_contain_text("5 labels")

    result = agreement(labels, recipe)
    found = {name: (one["n"], one["agreement"]) for name, one in result.metrics.items()}
    assert found == {"goal_met": (2, 1), "warmth": (1, 1), "text": (2, 1)}
    assert [label.rating for label in result.labels if label.metric == "warmth"] == [3]


@at_both_widths
def test_markup_stays_text_and_a_search_scrolls_to_its_match(browser, serving, tmp_path, size):
    image = '<img src="/picture.png" onerror="window.ran = 1"><script>window.ran = 1</script>'
    texts = [
        image,
        "![a cat](/picture.png) **bold** $x^2$ &amp; </p></div></form>",
        "`${window.ran = 1}` {{value}} {% raw %} \\u0041 " + "x" * 300,
        "Two lines,\nthe second <b>plain</b>. مرحبا 🙂",
        *(f"Line {number}." for number in range(30)),
        "I won’t pay the rent.",
        "Why not?",
    ]
    columns = {"persona": image, "pairing": image, "scenario": {image: image}}
    dialogue = make_dialogue(*texts, **columns, tool_calls=[ToolCall(1, *[image] * 4)])
    catalog = Catalog(build(store_dialogues(tmp_path, dialogue), name=image))

    with serving(catalog) as url, viewer_page(browser, url, size) as page:
        choose(page, "Pairing", image)
        page.get_by_label("Search").fill("<IMG")
        expect(page.locator(".line mark")).to_have_text(["<img"])
        assert page.locator(".chat .text").all_text_contents() == texts
        expect(page.locator("h1")).to_contain_text(image)
        expect(page.locator("img, main script, .text b")).to_have_count(0)
        assert page.evaluate("window.ran") is None
        expect_no_sideways_scrolling(page)

        page.get_by_label("Search").fill("rent won't")
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text(["won’t", "rent"])
        expect(page.locator("mark").first).to_be_in_viewport()
