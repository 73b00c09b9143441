"""A study of each format version is kept in saved/, and is never written again."""

import shutil
from pathlib import Path

import pytest

import provkit as pk
from provkit.store.database import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_saved_study_opens_whole(version, tmp_path):
    with pk.Study(shutil.copy(Path(__file__).parent / "saved" / f"format-{version}.provkit", tmp_path)) as study:
        sources = study.sources.set_index("source_name")
        assert dict(sources["status"]) == {"empty.txt": "unavailable", "note.md": "read", "rival.txt": "read"}
        assert sources.loc["rival.txt", ["publisher", "publication_date"]].tolist() == ["Tool Weekly", "2025-04"]
        assert b"$412 million" in study._store.content(sources.loc["note.md", "sha256"])

        claims = study.claims.set_index("value")
        assert dict(claims["review"]) == {412e6: "accepted", 350e6: "rejected", 1_250_000: "pending", 14: "pending"}
        assert claims.loc[14, ["quote", "content_type"]].tolist() == ["unchecked", "technical"]
        assert study.decisions.loc[0, ["note", "reviewer"]].tolist() == ["Checked", "analyst"]

        assert set(claims["claim_id"].drop(14)) < set(study.figures()["claim_id"])
        assert study.search("takings")["text"].str.contains("million").tolist() == [True, True]
        page = study.report().save(tmp_path / "report.html").read_text("utf-8")
        assert "Larkspur Tools in 2024" in page and "$412 million" in page
