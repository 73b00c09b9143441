from pathlib import Path

import pytest

from provkit.evidence.support import check_claim

ALLOWED = {"+": {"supported"}, "!": {"contradicted"}, "-": {"unproven", "contradicted"}}


def paraphrases():
    text = (Path(__file__).parent / "paraphrases.txt").read_text("utf-8").partition("\n")[2]
    for group in text.strip().split("\n\n"):
        excerpt, *claims = group.split("\n")
        for line in claims:
            yield line[0], line[2:], excerpt.replace("\\n", "\n")


@pytest.mark.parametrize(("mark", "claim", "excerpt"), list(paraphrases()))
def test_paraphrase(mark, claim, excerpt):
    check = check_claim(claim, excerpt)
    assert check.support in ALLOWED[mark], check.reason
