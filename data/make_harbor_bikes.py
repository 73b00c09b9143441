"""Writes the PDF and Office files of harbor-bikes/. Each run gives the same bytes. Everything in them is invented."""

from datetime import datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
import pptx
import xlsxwriter
from pptx.util import Inches
from reportlab.lib.pagesizes import letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

FOLDER = Path(__file__).parent / "harbor-bikes"
INVENTED = "Invented sample: the organizations and figures are fictional."
SAVED = datetime(2026, 6, 1)  # in the files' properties, and nobody's publication date

# Thousands of dollars, or of shares.
FY2023 = {
    "bikes": 318_420, "parts": 36_180, "cost": 237_580, "selling": 54_310, "research": 17_730, "general": 24_860,
    "recall": 0, "interest": 3_140, "tax": 4_075, "shares": 40_100, "diluted": 41_200, "europe": 88_300,
    "cash": 31_240, "receivables": 42_610, "inventories": 104_870, "property": 58_320, "payables": 49_750,
    "debt": 52_000,
}  # fmt: skip
FY2024 = {
    "bikes": 368_950, "parts": 43_550, "cost": 272_250, "selling": 63_120, "research": 21_040, "general": 26_910,
    "recall": 0, "interest": 2_860, "tax": 6_317, "shares": 40_400, "diluted": 41_600, "europe": 107_600,
    "cash": 54_980, "receivables": 48_130, "inventories": 91_460, "property": 63_710, "payables": 55_920,
    "debt": 46_000,
}  # fmt: skip
FY2024_RESTATED = FY2024 | {"bikes": 354_650, "selling": 48_820, "europe": 104_100}
FY2025 = {
    "bikes": 414_760, "parts": 52_640, "cost": 314_090, "selling": 56_470, "research": 25_380, "general": 29_750,
    "recall": 6_200, "interest": 2_410, "tax": 7_944, "shares": 40_650, "diluted": 41_900, "europe": 128_900,
    "cash": 61_350, "receivables": 55_270, "inventories": 98_140, "property": 79_880, "payables": 62_410,
    "debt": 40_000,
}  # fmt: skip

BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11, leading=15, spaceAfter=9)
HEADING = ParagraphStyle("heading", fontName="Helvetica-Bold", fontSize=13, leading=17, spaceBefore=12, spaceAfter=6)
COVER = ParagraphStyle("cover", fontName="Helvetica-Bold", fontSize=28, leading=36, spaceAfter=12)

BUSINESS = [
    "# Our business",
    "Harbor Bikes, Inc. designs and assembles electric bicycles for commuters, families and delivery fleets. We sell "
    "through independent dealers in North America and Europe, who also service what they sell. Our headquarters and "
    "assembly plant are in Milwaukee, Wisconsin. Our fiscal year ends on December 31.",
    "# Principal risks",
    "We buy battery cells from a small number of suppliers, and an interruption at any of them would halt assembly. "
    "Tariffs on frames and motors could raise our costs faster than we can raise prices. Demand depends in part on "
    "purchase rebates, which governments may withdraw at short notice.",
]
LETTER_2024 = [
    "# To our shareholders",
    "This was the year in which our industry worked off its excess stock, and we came through it in good health. "
    "Revenue was $412.5 million in 2024, compared with $354.6 million in 2023. Net income rose to $20.0 million from "
    "$12.9 million.",
    "We sold 172,000 e-bikes in 2024. At December 31, 2024, we had 1,140 employees.",
]
NOTES_2024 = [
    "# Note 2. Dealer rebates",
    "Dealers earn rebates when they reach agreed volumes. We record these rebates in selling and marketing expenses.",
]
LETTER_2025 = [
    "# To our shareholders",
    "More people rode a Harbor to work this year than ever before. Revenue was $467.4 million in 2025, an increase of "
    "17.4%. Net income rose to $25.2 million from $20.0 million in 2024.",
    "We sold 196,000 e-bikes in 2025, compared with 172,000 in 2024. At December 31, 2025, we had 1,310 employees.",
    "We also fell short. In July we recalled a battery pack whose seal could let in water. Recall costs were "
    "$6.2 million in 2025. The seal has been redesigned, and every pack is now pressure-tested before it ships.",
    "# Outlook",
    "We expect revenue of between $510 million and $530 million in 2026. Our second plant, in Duluth, Minnesota, is "
    "due to open in the summer.",
]
NOTES_2025 = [
    "# Note 2. Restatement of 2024",
    "Revenue for 2024 has been restated because volume rebates paid to dealers, previously recorded in selling and "
    "marketing expenses, should have been deducted from revenue. The correction lowered revenue, gross profit and "
    "selling and marketing expenses by the same amount. It had no effect on operating income, net income or cash.",
]


def income_lines(year):
    revenue = year["bikes"] + year["parts"]
    gross = revenue - year["cost"]
    operating = gross - year["selling"] - year["research"] - year["general"] - year["recall"]
    net = operating - year["interest"] - year["tax"]
    return {
        "Revenue:": None,
        "  Bikes": f"$ {year['bikes']:,}",
        "  Parts and service": year["parts"],
        "Total revenue": revenue,
        "Cost of revenue": year["cost"],
        "Gross profit": gross,
        "Operating expenses:": None,
        "  Selling and marketing": year["selling"],
        "  Research and development": year["research"],
        "  General and administrative": year["general"],
        "  Recall costs": year["recall"],
        "Operating income": operating,
        "Interest expense": -year["interest"],
        "Income before income taxes": operating - year["interest"],
        "Provision for income taxes": year["tax"],
        "Net income": f"$ {net:,}",
        "Earnings per share:": None,
        "  Basic": f"$ {net / year['shares']:.2f}",
        "  Diluted": f"$ {net / year['diluted']:.2f}",
    }


def balance_lines(year):
    assets = year["cash"] + year["receivables"] + year["inventories"] + year["property"]
    liabilities = year["payables"] + year["debt"]
    return {
        "Assets:": None,
        "  Cash and cash equivalents": f"$ {year['cash']:,}",
        "  Accounts receivable": year["receivables"],
        "  Inventories": year["inventories"],
        "  Property and equipment, net": year["property"],
        "Total assets": f"$ {assets:,}",
        "Liabilities:": None,
        "  Accounts payable": year["payables"],
        "  Long-term debt": year["debt"],
        "Total liabilities": liabilities,
        "Shareholders’ equity": assets - liabilities,
        "Total liabilities and shareholders’ equity": f"$ {assets:,}",
    }


def region_lines(year):
    revenue = year["bikes"] + year["parts"]
    return {
        "North America": f"$ {revenue - year['europe']:,}",
        "Europe": year["europe"],
        "Total revenue": f"$ {revenue:,}",
    }


def printed(value):
    if not isinstance(value, int):
        return value or ""
    return f"({-value:,})" if value < 0 else f"{value:,}" if value else "—"


def statement(spanning, headers, lines, years):
    now, before = map(lines, years)
    rows = [["", spanning, ""], ["", *headers]]
    rows += [[label, printed(now[label]), printed(before[label])] for label in now if now[label] != 0]
    style = [
        ("FONT", (0, 0), (-1, -1), "Times-Roman", 10.5),
        ("FONT", (0, 0), (-1, 1), "Times-Bold", 10.5),
        ("SPAN", (1, 0), (2, 0)),
        ("ALIGN", (1, 1), (-1, -1), "RIGHT"),
        ("ALIGN", (1, 0), (2, 0), "CENTER"),
        ("LINEBELOW", (1, 0), (-1, 1), 0.5, "black"),
    ]
    style += [("LEFTPADDING", (0, n), (0, n), 20) for n, row in enumerate(rows) if row[0].startswith(" ")]
    return Table([[label.strip(), *values] for label, *values in rows], colWidths=[270, 90, 90], style=style)


def prose(*texts):
    return [Paragraph(text[2:], HEADING) if text.startswith("# ") else Paragraph(text, BODY) for text in texts]


def annual_report(year, published, years, opening, notes, restated=False):
    def footer(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(78, 40, f"Harbor Bikes, Inc. Annual Report {year} (invented sample)")
        canvas.drawRightString(534, 40, str(document.page - 1))

    plain = [str(year), str(year - 1)]
    headers = [plain[0], f"{plain[1]} (restated)"] if restated else plain
    story = [
        Spacer(1, 170),
        Paragraph("Harbor Bikes, Inc.", COVER),
        Paragraph(f"Annual Report {year}", COVER),
        *prose(f"For the fiscal year ended December 31, {year}", f"Published {published}", INVENTED),
        PageBreak(),
        *prose(*opening, *BUSINESS),
        PageBreak(),
        *prose("# Consolidated Statements of Income", "(In thousands, except per share amounts)"),
        statement("Year ended December 31,", headers, income_lines, years),
        Spacer(1, 12),
        *prose("The accompanying notes are part of these statements."),
        PageBreak(),
        *prose("# Consolidated Balance Sheets", "(In thousands)"),
        statement("As of December 31,", plain, balance_lines, years),
        PageBreak(),
        *prose(
            "# Note 1. Basis of presentation",
            "These statements include Harbor Bikes, Inc. and its subsidiaries and are presented in US dollars. We "
            "recognize revenue when a bike or part is delivered to the dealer.",
            *notes,
            "# Note 3. Revenue by region",
            "Revenue by the location of the dealer was as follows (in thousands):",
        ),
        statement("Year ended December 31,", headers, region_lines, years),
        Spacer(1, 24),
        *prose("Approved by the Board of Directors", f"Date: {published}"),
    ]
    path = str(FOLDER / f"annual-report-{year}.pdf")
    title = f"Harbor Bikes, Inc. Annual Report {year}"
    SimpleDocTemplate(path, pagesize=letter, title=title, invariant=True).build(story, onLaterPages=footer)


def save_archive(name, saved):
    """Copies an Office file without the times at which its parts were written."""
    with ZipFile(saved) as source, ZipFile(FOLDER / name, "w") as target:
        for part in sorted(source.namelist()):
            target.writestr(ZipInfo(part), source.read(part), ZIP_DEFLATED)


def save_office(name, document):
    properties = document.core_properties
    properties.author = properties.last_modified_by = properties.comments = properties.title = ""
    properties.created = properties.modified = SAVED
    document.save(saved := BytesIO())
    save_archive(name, saved)


def dealer_survey():
    document = docx.Document()
    document.add_heading("Dealer Confidence Survey", 0)
    for text in ("Published by the Independent Cycle Dealers Guild", "14 January 2026", INVENTED):
        document.add_paragraph(text)
    document.add_heading("What members told us", 1)
    document.add_paragraph(
        "E-bikes now keep most of our members in business. They accounted for 41% of dealer revenue in 2025, up from "
        "36% in 2024. Workshops are busier too, and the average wait for a repair was 9 days in 2025."
    )
    document.add_paragraph("Some 62% of dealers expect e-bike sales to grow in 2026.", "List Bullet")
    document.add_paragraph("Insurance has replaced excess stock as the most common worry.", "List Bullet")
    document.add_heading("Dealer satisfaction by brand", 1)
    rows = [("Share of dealers satisfied", "2024", "2025"), ("Harbor Bikes", "78%", "83%")]
    rows += [("Kestrel Cycle Works", "81%", "79%"), ("Other brands", "64%", "61%")]
    table = document.add_table(len(rows), 3, "Light Grid Accent 1")
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.add_heading("Method", 1)
    document.add_paragraph("We surveyed 486 dealers in the United States. Responses were collected in November 2025.")
    save_office("dealer-survey.docx", document)


def regulation_briefing():
    slides = {
        "E-bike regulation: what changes next": [
            "Published by the Light Mobility Council",
            "4 December 2025",
            INVENTED,
        ],
        "Battery certification becomes mandatory": [
            "The Office of Mobility Product Safety approved its battery rule in October 2025.",
            "From July 2026, every e-bike battery sold must be certified by an independent laboratory.",
            "Sellers face fines of up to $120,000 per violation.",
            "We estimate that certification will add $35 to $60 to the cost of a bike.",
        ],
        "Speed limits and rebates": [
            "Regulators rejected a proposal to require licences for e-bike riders.",
            "The speed limit for motor assistance on shared paths stays at 20 mph.",
            "Public spending on e-bike rebates reached $96 million in 2025, up from $71 million in 2024.",
        ],
    }
    deck = pptx.Presentation()
    for number, (title, lines) in enumerate(slides.items()):
        slide = deck.slides.add_slide(deck.slide_layouts[min(number, 1)])
        slide.shapes.title.text = title
        slide.placeholders[1].text = "\n".join(lines)
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Why regulators acted"
    rows = [("Number of incidents", "2022", "2023", "2024"), ("E-bike battery fires", "214", "268", "251")]
    rows += [("Battery recalls", "6", "9", "13")]
    table = slide.shapes.add_table(len(rows), 4, Inches(0.5), Inches(2), Inches(9), Inches(2)).table
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    save_office("regulation-briefing.pptx", deck)


def european_sales():
    sales = {
        "Germany": (1_940, 1_905, 2_010),
        "France": (655, 590, 625),
        "Netherlands": (445, 420, 438),
        "Italy": (268, 272, 304),
    }
    with xlsxwriter.Workbook(saved := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": SAVED})
        bold, count, percent = map(book.add_format, ({"bold": True}, {"num_format": "#,##0"}, {"num_format": "0.0%"}))
        about = book.add_worksheet("About")
        lines = [
            "European e-bike sales",
            "Published by the Continental Cycle Statistics Office",
            "Published 24 February 2026",
        ]
        about.write_column(0, 0, [*lines, INVENTED])
        sheet = book.add_worksheet("Sales")
        sheet.set_column(0, 4, 16)
        sheet.write(0, 0, "E-bikes sold, by country (thousands)", bold)
        sheet.write_row(2, 0, ["Country", 2023, 2024, 2025, "Growth in 2025"], bold)
        for row, (country, values) in enumerate(sales.items(), 3):
            sheet.write(row, 0, country)
            sheet.write_row(row, 1, values, count)
            sheet.write(row, 4, values[2] / values[1] - 1, percent)
    save_archive("european-sales.xlsx", saved)


if __name__ == "__main__":
    annual_report(2024, "March 11, 2025", (FY2024, FY2023), LETTER_2024, NOTES_2024)
    annual_report(2025, "March 12, 2026", (FY2025, FY2024_RESTATED), LETTER_2025, NOTES_2025, restated=True)
    dealer_survey()
    regulation_briefing()
    european_sales()
