"""Invented annual reports of any length, for timing where no real ones are at hand."""

import random
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

LINES = ("Revenue", "Cost of sales", "Gross profit", "Selling expenses", "Operating income", "Net income")
TOPICS = ("freight", "warranty", "advertising", "leasing", "software", "insurance", "training", "packaging")
FILLER = "The board reviews these arrangements with management, and may change them when conditions require it."


def firm(number):
    return "".join("bdfgklmnpr"[int(digit)] + "aeiou"[place] for place, digit in enumerate(f"{number:03}")).title()


def write_report(path, number, pages):
    """Reports come in pairs: two consecutive years of one firm."""
    name, year, rng = f"{firm(number // 2)} Works", 2024 + number % 2, random.Random(number)
    canvas = Canvas(str(path), invariant=True)
    for page in range(1, pages + 1):
        canvas.setFont("Helvetica", 9)
        if page == 1:
            cover = (f"{name}, Inc.", f"Annual Report {year}", f"Published March 3, {year + 1}", "Invented sample.")
            for line, text in enumerate(cover):
                canvas.drawString(60, 760 - 30 * line, text)
        elif page % 4 == 2:
            _table(canvas, page, year, number // 2)
        else:
            for line in range(44):
                cost = f"{rng.choice(TOPICS).title()} costs at the {firm(page * 44 % 997 + line)} site"
                text = FILLER if line % 6 else f"{cost} were ${rng.randint(11, 999) / 10} million in {year}."
                canvas.drawString(60, 780 - 14 * line - 8 * (line // 4), text)
        canvas.drawString(300, 30, str(page))
        canvas.showPage()
    canvas.save()
    return Path(path)


def _table(canvas, page, year, firm_number):
    canvas.drawString(60, 780, "Consolidated Statements of Income" if page == 2 else f"{firm(page)} segment")
    canvas.drawString(60, 760, "(In thousands of dollars)")
    canvas.drawString(390, 740, "Year ended December 31,")
    for column in range(3):
        canvas.drawRightString(380 + 70 * column, 725, str(year - column))
    for row, label in enumerate(LINES * 3):
        canvas.drawString(60, 705 - 14 * row, label if row < len(LINES) else f"{label}, {TOPICS[row // len(LINES)]}")
        for column in range(3):
            value = random.Random(f"{firm_number} {page} {row} {year - column}").randint(1000, 900_000)
            canvas.drawRightString(380 + 70 * column, 705 - 14 * row, f"{value:,}")


def write_reports(folder, count, pages):
    Path(folder).mkdir(parents=True, exist_ok=True)
    return [write_report(Path(folder, f"report-{number:03}.pdf"), number, pages) for number in range(count)]
