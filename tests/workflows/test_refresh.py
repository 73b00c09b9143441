NOTE = """# Larkspur results

Published 3 March 2025

Larkspur Tools reported revenue of $412 million in 2024.

Larkspur Tools employed 2,150 people at the end of 2024.

Larkspur Tools opened a plant in Leeds during the spring.
"""


def accept_all(study, path):
    study.add(path.parent)
    study.research("Larkspur Tools", focuses=["revenue", "people employed", "plant"])
    study.decide(study.claims["claim_id"], "accepted")
    assert len(study.claims) == 3


def test_nothing_changed(study, write):
    accept_all(study, write("note.md", NOTE))
    assert repr(study.refresh()) == "<Changes: none>"
    assert set(study.claims["review"]) == {"accepted"}


def test_changed_evidence_goes_stale_and_moved_evidence_stands(study, write):
    accept_all(study, write("note.md", NOTE))
    old_snapshot = study.sources["sha256"][0]
    write("note.md", NOTE.replace("$412", "$398").replace("2025\n", "2025\n\n## Figures\n"))
    changes = study.refresh()
    assert list(changes.sources["change"]) == ["changed"]
    assert changes.figures[["was", "now"]].to_numpy().tolist() == [[412e6, 398e6]]
    assert list(changes.stale["value"]) == [412e6] and "$398 million" in changes.stale["quote_reason"][0]
    claims = study.claims
    assert list(claims["review"]) == ["stale", "accepted", "accepted", "pending"]
    assert claims["value"].iloc[-1] == 398e6 and "Figures" in claims["locator"][1]
    assert b"$412" in study._store.content(old_snapshot)


def test_adding_a_changed_file_has_the_same_effect(study, write):
    accept_all(study, write("note.md", NOTE))
    study.add(write("note.md", NOTE.replace("Leeds", "York")))
    assert list(study.claims["review"]) == ["accepted", "accepted", "stale"]
    study.add(write("note.md", NOTE))
    assert set(study.claims["review"]) == {"accepted"}


def test_a_decision_goes_stale_when_the_period_it_saw_changes(study, write):
    path = write("note.md", "Larkspur Tools shipped 9,000 drills last year.")
    study.add(path, publication_date="2025-02")
    study.decide(study.research("drills shipped").claims["claim_id"], "accepted")
    study.add(path, publication_date="2026-02")
    assert study.claims[["review", "period_end"]].to_numpy().tolist() == [["stale", "2025-12-31"]]


def test_new_and_vanished_sources_and_new_disputes(study, write):
    path = write("note.md", NOTE)
    accept_all(study, path)
    path.unlink()
    write("rival.md", "# Tool Weekly\n\nLarkspur Tools had revenue of $350 million in 2024.\n")
    changes = study.refresh()
    assert dict(changes.sources[["source_name", "change"]].to_numpy()) == {"note.md": "vanished", "rival.md": "new"}
    assert list(changes.disputes["relation"]) == ["conflict"]
    assert changes.stale.empty and set(study.claims["quote"]) == {"found"}


def test_a_renamed_file_has_not_vanished_and_a_removed_one_stays_out(study, write):
    path, unwanted = write("note.md", NOTE), write("other.md", "Nothing of interest is written here.")
    accept_all(study, path)
    study.remove(unwanted)
    path.rename(path.with_name("renamed.md"))
    assert study.refresh().sources.empty
    assert set(study.claims["source_name"]) == set(study.sources["source_name"]) == {"renamed.md"}
