"""Times the peers. `speed.py` runs this with the Python of the peers' own environment, and reads the last line."""

import json
import os
import sys
import time
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or paper-qa downloads a price list when imported


def rate(count, work):
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def sentences_a_second(parse, sentences):
    """After one call, which loads the tables that either parser loads only once."""
    parse("It cost $5, or TZS 4 billion, or 3 Libyan dinars.")
    return rate(len(sentences), lambda: [parse(sentence) for sentence in sentences])


def main(job):
    from langextract.core.data import Extraction
    from langextract.resolver import Resolver
    from paperqa_pypdf import parse_pdf_to_pages
    from quantulum3 import classifier, parser

    classifier.USE_CLF = False  # its faster setting
    resolver = Resolver()

    def align():
        for quote, paragraph in job["quotes"]:
            list(resolver.align([Extraction("quote", quote)], paragraph, 0, 0))

    return {
        "pages": rate(job["pages"], lambda: parse_pdf_to_pages(job["pdf"], parse_media=False)),
        "sentences": sentences_a_second(parser.parse, job["sentences"]),
        "quotes": rate(len(job["quotes"]), align),
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(Path(sys.argv[1]).read_text("utf-8")))))
