import pytest

import provkit as pk


class Page:
    """Sends the panel what its JavaScript would."""

    def __init__(self, panel):
        self.panel, self.replies = panel, []
        panel.send = self.replies.append

    def do(self, command, **arguments):
        self.panel._handle_custom_msg({"do": command, "with": arguments, "ticket": 1}, [])
        return self.replies[-1]

    def on_current(self, command, **arguments):
        return self.do(command, id=self.current["id"], **arguments)

    @property
    def current(self):
        return self.panel.view["current"]


@pytest.fixture
def ferry(study, write):
    study.add(
        write("log.md", "# Log\n\n🚢 Skerry Ferries' revenue was £12.4 million in 2024. The pier was repainted."),
        write("paper.md", "# Paper\n\nSkerry Ferries' revenue was £14.9 million in 2024."),
        write("board.md", "# Board\n\n| (£ million) | 2023 | 2024 |\n|---|---|---|\n| Fuel costs | 2.1 | 2.6 |"),
    )
    return study


@pytest.fixture
def page(ferry):
    return Page(ferry.review(ferry.figures()))


def test_the_riskiest_claim_comes_first_with_its_diff(ferry):
    ferry.research("Skerry Ferries revenue")
    words = "Skerry Ferries' revenue was £15.9 million in 2024."
    record = {"claim": words, "relevant_excerpt": words, "source_url": "paper.md", "document_name": "Paper"}
    ferry.add_claims([record | {"publication_date": None}])
    current = ferry.review().view["current"]
    assert ["quote", "£15.9"] in current["diff"] and ["source", "£14.9"] in current["diff"]
    assert current["states"][0][0] == "quote differs" and current["states"][2][0] == "unreviewed"


def test_evidence_is_marked_in_its_context_beside_its_rivals(page):
    page.do("narrow", filter="conflict", query="12.4")
    assert "£12.4 million" in page.current["context"][1] and "repainted" in page.current["context"][2]
    assert sorted(side["value"] for side in page.current["sides"]) == ["£12.4 million", "£14.9 million"]
    page.do("narrow", filter="all claims", query="fuel 2.6")
    assert [cell["text"] for row in page.current["grid"] for cell in row if cell.get("marked")] == ["2.6"]


def test_deciding_on_a_figure_stores_it_and_undo_appends(ferry, page):
    first = page.current["id"]
    page.on_current("note", text="Seen the accounts")
    assert page.on_current("decide", decision="accepted")["saved"] == "accepted"
    assert list(ferry.claims["claim_id"]) == [first] != [page.current["id"]]
    page.do("undo")
    assert (page.current["id"], page.current["review"], page.current["note"]) == (first, "pending", "Seen the accounts")
    assert list(ferry.decisions["decision"]) == ["pending", "accepted", "pending"]


def test_accept_all_keeps_to_the_filter_and_leaves_rejections(ferry, page):
    page.do("narrow", filter="conflict", query="")
    page.on_current("decide", decision="rejected")
    page.do("accept_all")
    assert list(ferry.claims["review"]) == ["rejected", "accepted"]
    page.do("undo")
    assert list(ferry.claims["review"]) == ["rejected", "pending"]


def test_a_correction_is_checked_again_and_takes_the_old_claims_place_in_its_run(ferry):
    run = ferry.research("Skerry Ferries revenue")
    page = Page(ferry.review(run))
    page.do("narrow", filter="all claims", query="14.9")
    old = page.current["id"]
    assert (
        "contradicted" in page.on_current("correct", text="Skerry Ferries' revenue was £19 million in 2024.")["saved"]
    )
    page.do("undo")
    assert ferry.claims.set_index("claim_id").loc[old, "review"] == "pending"
    page.on_current("correct", text="In 2024 Skerry Ferries' revenue was £14.9 million.")
    assert ferry.claims.set_index("claim_id").loc[old, "review"] == "rejected"
    for report in (ferry.report(), ferry.report(run)):
        assert "In 2024 Skerry Ferries" in report.to_markdown() and len(report.sections) == 1
        assert "£19 million" not in report.to_markdown()


def test_a_missed_claim_is_added_from_a_passage(ferry, page):
    page.do("find", id=None, text="pier repainted")
    page.do("add", index=0, text="")
    assert page.current["claim"] == "The pier was repainted."
    assert list(ferry.claims["quote"]) == ["found"]


def test_measures_split_and_merge_and_the_study_remembers(ferry, page):
    def disputed():
        return pk.annotate_conflicts(ferry.figures())["conflict_detected"].sum()

    page.on_current("split")
    assert (disputed(), page.current["sides"]) == (0, [])
    assert "two different measures" in page.on_current("merge")["error"]
    page.on_current("mark")
    page.do("move", by=1)
    page.on_current("merge")
    assert (disputed(), len(page.current["sides"])) == (2, 2)
    page.do("undo")
    assert disputed() == 0
    page.do("undo")
    assert disputed() == 2


def test_a_failure_is_answered_and_never_called_saved(ferry, page):
    ferry.close()
    reply = page.on_current("decide", decision="accepted")
    assert reply["error"] and "saved" not in reply


def test_without_a_kernel_a_table_remains(page, monkeypatch):
    outputs = []
    monkeypatch.setattr("provkit.review.panel.publish_display_data", outputs.append)
    page.panel._ipython_display_()
    widget, table = outputs
    assert list(table) == ["text/html"]  # nbconvert would prefer a widget in the same output
    assert "text/html" not in widget and table["text/html"].count("<table") == 1
    assert "£14.9 million" in table["text/html"] and "mathjax_ignore" in table["text/html"]
    assert widget["text/plain"] == "<ReviewPanel: 4 claims, 0 accepted, 0 rejected>"


def test_an_empty_study_opens_and_a_wrong_scope_is_named(study):
    assert study.review().view["current"] is None
    with pytest.raises(pk.ProvkitError, match="not a str"):
        study.review("revenue")
