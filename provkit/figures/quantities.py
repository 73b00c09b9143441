"""The figures in a sentence, as values and units. What they measure is read elsewhere."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from provkit.figures.context import Context
from provkit.figures.numbers import (
    CURRENCY_NAME,
    CURRENCY_SIGN,
    NUMBER_WORDS,
    NUMERAL,
    SCALE,
    SCALE_LETTERS,
    SCALES,
    currency_code,
    read_numeral,
    scale_power,
)
from provkit.figures.periods import Mention
from provkit.figures.tagging import WORDS, is_plural, singular, tag_of
from provkit.figures.units import UNIT, is_physical, unit_named
from provkit.figures.vocabulary import any_of, listed, load, meanings, spaced

_LISTS = {key: frozenset(listed(entries)) for key, entries in load("numbers")["lists"].items()}
_BOUNDS = meanings("numbers", "bounds")
_FRACTIONS = {word: int(parts) for word, parts in meanings("numbers", "fractions").items()}
_MULTIPLIERS = {word: 10**power for word, power in SCALES.items() if len(word) > 3 and word[-1] != "s"} | {"dozen": 12}
_VULGAR = {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3}
_TIME_UNITS = ("s", "min", "h", "days", "weeks", "months", "years")


@dataclass(slots=True)
class Quantity:
    start: int
    end: int
    number: float  # signed, before its scale
    step: float = 1.0  # what the last significant digit of `number` is worth
    power: int = 0
    unit: str | None = None
    high: float | None = None  # scale applied
    bound: Any = None
    outer_start: int = 0  # with the bound's words
    outer_end: int = 0
    counted: str | None = None  # the noun that it counts, which stays among the sentence's words
    signed: bool = False
    spelled: bool = False

    def scaled(self, number: float) -> float:
        return (
            float(f"{number:.15g}e{self.power}")
            if self.power and 1e-4 <= abs(number) < 1e15
            else number * 10.0**self.power
        )

    @property
    def bare(self) -> bool:
        return not (self.unit or self.power)


_WORD, _MULTIPLIER, _FRACTION = any_of(NUMBER_WORDS), any_of(_MULTIPLIERS), any_of(_FRACTIONS)
_SPELLED = rf"(?:{_WORD}|(?:half )?an?(?= {_MULTIPLIER}\b))\b(?:(?: |-)(?:{_WORD}|{_MULTIPLIER}(?: and(?= {_WORD}\b))?)\b){{0,12}}"
_NUMBER = spaced(
    rf"(?P<numeral>{NUMERAL})(?P<part>\s?[{''.join(_VULGAR)}])?|[{''.join(_VULGAR)}]"
    rf"|\b(?=[aefhnostz])(?:(?P<fraction>(?:{_WORD}|a)(?: |-){_FRACTION}\b(?! {_MULTIPLIER})|half(?= of\b| the\b| an? (?!{_MULTIPLIER})))"
    rf"|(?P<spelled>{_SPELLED})(?P<half> and a half)?)"
)
_BEFORE = spaced(
    rf"(?P<open>\()?(?P<sign>(?<![\w%)])[-−–+]|±\s?|\b(?:minus|negative) )?"
    rf"(?:(?P<currency>(?<![A-Za-z])(?:{CURRENCY_SIGN}|[A-Z]{{3}}(?=\s))|\$) ?(?P<inner>[(−-])?)?\Z"
)
_AFTER = spaced(
    rf"(?P<close>\))?(?:(?: ?|-)(?P<scale>{SCALE})(?:\.(?= ?(?:€|EUR|[a-z])))?)?"
    rf"(?:(?: ?|-)(?:(?P<currency>{CURRENCY_NAME}|{CURRENCY_SIGN}(?![A-Za-z]| ?\(?[0-9]))|(?P<unit>{UNIT})))?"
)
_RARE_CURRENCY = spaced(rf" (?P<name>(?:[A-Z][a-z]++ ){{1,2}}{any_of(_LISTS['currency_nouns'])}|[A-Z]{{3}})\b")
_RATE = spaced(
    rf"(?: ?/ ?|(?: |-)per(?: |-)|(?P<article> an?(?: |-)))"
    rf"(?:(?P<unit>{UNIT})|(?P<base>1[0,]++|million|thousand)\b|(?:(?:basic|diluted|common|ordinary|equity) ){{0,2}}(?P<noun>[A-Za-z]++))"
)
_BOUND = spaced(rf"(?:(?<![a-z])(?=[a-z])|(?=[^a-z\s]))({any_of(_BOUNDS)}) ?\Z")
_BOUND_ENDS = tuple({bound.split()[-1] for bound in _BOUNDS})
_TRAILING_BOUND = spaced(
    r"(?P<plus>\+)(?![0-9/])| or (?:(?P<more>more|higher|above|greater|over)|less|fewer|lower|below)\b"
)
_NEXT_WORDS = spaced(r"(?: [^\W\d][\w'’-]*+){1,5}")
_JOINED = re.compile(r"[^\W_¹²³⁰-⁹]|[:/][0-9]|-[A-Z]|\([a-z]\)|\)?-[0-9]++-[0-9]")
_SIMPLE_FRACTION = re.compile(r"([1-9])/(2|3|4|8|16)(?![0-9/])")
_RANGE = spaced(r" ?(?P<dash>[-–—~‑]) ?| (?:(?P<to>to|through)|(?P<and>and|or)) |-to-")
_PHONE = spaced(
    r"(?:\+[0-9]{1,3}(?:[\s.-]\(?[0-9]{1,5}\)?){3,5}|(?:1-)?\(?[0-9]{3}(?:\) ?|[.-])[0-9]{3}[.-][0-9]{4})(?![0-9])"
)
_NOT_A_MEASURE = spaced(r" ?(?:[ap]\.m\b|[ap]m\b|[AP]M\b|o'clock|% (?:CI\b|confidence|credible))")
_LENGTHS = re.compile(rf"\b{any_of(_LISTS['lengths'])}\b")
_RATIO_WORDS = re.compile(r"%|percent|\b(?:margin|rate|share|ratio)\b")
_MONEY_WORDS = re.compile(r"\b(?:cost|paid|pay|worth|price|revenue|sales|profit|fee|fine|salar|spen[dt])")


def has_number_word(words: Sequence[str]) -> bool:
    return not _TELLING_WORDS.isdisjoint(words)


_TELLING_WORDS = frozenset((*NUMBER_WORDS, *_MULTIPLIERS, "percent", "half", "third", "quarter", "fifth")) - {"one"}


def quantities(text: str, lower: str, taken: Sequence[Mention], context: Context) -> list[Quantity]:
    """The sentence's figures in order, leaving alone the ordered spans that are `taken` by periods."""
    found = list(_amounts(text, lower, taken, context))
    kept: list[Quantity] = []
    for index, amount in enumerate(found):
        if kept and kept[-1].end >= amount.end:
            continue
        following = found[index + 1] if index + 1 < len(found) else None
        if following and (link := _RANGE.fullmatch(lower, amount.end, following.start)):
            _join(amount, following, link, lower)
        _read_noun(amount, text)
        if ((not amount.bare or amount.spelled) and _is_figure(amount, text)) or (
            amount.bare and _is_figure(amount, text)
        ):
            _read_bound(amount, lower, kept[-1].outer_end if kept else 0)
            kept.append(amount)
    return kept


def _amounts(text: str, lower: str, taken: Sequence[Mention], context: Context) -> Iterator[Quantity]:
    position, spans = 0, list(reversed(taken))
    while match := _NUMBER.search(lower, position):
        start, position = match.span()
        while spans and spans[-1][1] <= start:
            spans.pop()
        if spans and spans[-1][0] < position:
            position = max(position, spans[-1][1])
        elif phone := match["numeral"] and _PHONE.match(text, start - (text[start - 1 : start] in ("+", "("))):
            position = phone.end()
        elif amount := _number(match, context):
            if _read_left(amount, text, context) and _read_right(amount, text, lower, context):
                yield amount
            position = max(position, amount.end)


def _number(match: re.Match[str], context: Context) -> Quantity | None:
    start, end = match.span()
    if numeral := match["numeral"]:
        if fraction := _SIMPLE_FRACTION.match(match.string, start):
            parts = int(fraction[2])
            return Quantity(start, fraction.end(), int(fraction[1]) / parts, 0.01) if int(fraction[1]) < parts else None
        if not (read := read_numeral(numeral, context.decimal_comma)) or (numeral[0] == "0" and numeral[1:2].isdigit()):
            return None
        digits, decimals = read
        if match["part"]:
            return Quantity(start, end, int(digits) + _VULGAR[match["part"][-1]], 0.01)
        step = float(f"1e-{decimals}") if decimals else _last_digit(int(digits))
        return Quantity(start, end, float(f"{digits}e-{decimals}"), step)
    words = match[0].replace("-", " ").split()
    if match["fraction"]:
        share = NUMBER_WORDS.get(words[0], 1) / _FRACTIONS[words[-1]]
        following = match.string[end : end + 12].split()[:2]
        if share >= 1 or (words[0] == "a" and following[:1] != ["of"] and words[-1] != "half" and following):
            return None
        if following[:1] == ["of"] and following[1:] not in (["a"], ["an"]):
            return Quantity(start, end, share, 0.01, unit="fraction", spelled=True)
        return Quantity(start, end, share, 0.01, spelled=True)
    if not match["spelled"]:
        return Quantity(start, end, _VULGAR[match[0]], 0.01)
    total, group = 0.0, 0.0
    for word in match["spelled"].replace("-", " ").split():
        if (multiplier := _MULTIPLIERS.get(word, 0)) > 100:
            total, group = total + (group or 1) * multiplier, 0
        elif multiplier:
            group = (group or 1) * multiplier
        elif word in NUMBER_WORDS and (group % 10 or (group % 100 and NUMBER_WORDS[word] > 9)):
            return None  # "two three-bedroom homes", "fifty-fifty"
        else:
            group += 0.5 if word == "half" else NUMBER_WORDS.get(word, 0)
    number = total + group + 0.5 * bool(match["half"])
    return Quantity(start, end, number, 0.1 if number % 1 else _last_digit(int(number)), spelled=True)


def _last_digit(whole: int) -> float:
    digits = str(whole)
    return 10.0 ** (len(digits) - len(digits.rstrip("0"))) if whole else 1.0


def _read_left(amount: Quantity, text: str, context: Context) -> bool:
    """Take in a sign and a currency. False when the number is the tail of a word, a code or a time."""
    start = amount.start
    before = _BEFORE.search(text, max(start - 12, 0), start)
    assert before is not None  # every part is optional
    printed = before["currency"]
    if printed and (rare := printed.isalpha() and not _KNOWN_SIGN.fullmatch(printed)):
        after = _AFTER.match(text, amount.end)
        if not (rare and ((after and after["scale"]) or "," in text[start : amount.end])):  # not "ASC 606" or "PHP 8"
            return True
    if printed:
        amount.unit = currency_code(printed, context.dollar)
        if not amount.unit:
            return True
        amount.start = before.start("currency")
    if sign := before["sign"]:
        amount.start, amount.signed = before.start("sign"), sign[0] != "±"
    closed = text[amount.end : amount.end + 1] == ")"
    bracketed = before["inner"] == "(" or (before["open"] and closed and _SCALED.match(text, amount.end + 1))
    if before["open"] and printed and not bracketed:  # "was ($4 million)" is a loss, and "€3m ($4 million)" is an aside
        bracketed = text[max(start - 24, 0) : before.start()].split()[-1:] in (["was"], ["were"], ["of"])
    if bracketed or before["inner"] or (sign and sign[0] not in "+±"):
        amount.number, amount.signed = -amount.number, True
        amount.start = before.start() if bracketed else amount.start
    if amount.start < start or not start:
        return True
    previous, earlier = text[start - 1], text[max(start - 2, 0) : start - 1]
    if previous in "-‑":
        return not earlier.isalpha() or bool(_RANGE_END.search(text, max(start - 14, 0), start))
    return not (
        (previous.isalnum() and previous < "\u2e80") or previous in "#_§^" or (previous in ":/." and earlier.isalnum())
    )


_KNOWN_SIGN = spaced(CURRENCY_SIGN)
_SCALED = spaced(rf" ?(?:%|{SCALE})")
_RANGE_END = re.compile(r"(?:\b[0-9.]+[A-Za-z]{1,3}|-to|\b(?:sub|top|under|over))-\Z")


def _read_right(amount: Quantity, text: str, lower: str, context: Context) -> bool:
    """Take in a scale, a unit and a rate. False when the number is the head of a word, a code or a time."""
    if amount.unit == "fraction":
        return True
    if _NOT_A_MEASURE.match(text, amount.end):
        return False
    bracketed = "(" in text[amount.start : amount.end]
    if text[amount.end : amount.end + 1] == ")" and not bracketed:
        return True
    after = _AFTER.match(text, amount.end)
    assert after is not None  # every part is optional
    scale, spelling, end = after["scale"], after["unit"], after.end()
    money = amount.unit or after["currency"]
    if scale and scale.lower() in SCALE_LETTERS and not money:
        attached = after.start("scale") == amount.end
        if scale in ("mm", "t") or (
            scale == "m" and not spelling and (not attached or _LENGTHS.search(lower[max(end - 60, 0) : end + 12]))
        ):
            scale, spelling, end = None, scale, after.end("scale")
        elif scale == "m" and spelling and not attached and not is_physical(unit_named(spelling)):
            pass
        elif (not attached and scale != "m") or _is_name(amount, scale, text, end, context):
            return False if attached else True
    if scale:
        amount.power = scale_power(scale)
    scaled_end = after.end("scale") if scale else after.end("close") if after["close"] else amount.end
    rare = _RARE_CURRENCY.match(text, scaled_end) if not (after["currency"] or spelling) else None
    if rare and (scale or " " in rare["name"]) and (code := currency_code(rare["name"])):
        amount.unit, end = code, rare.end()
    elif after["currency"]:
        amount.unit = currency_code(after["currency"], amount.unit or context.dollar)
    elif spelling and not amount.unit and not (spelling == "s" and amount.number % 10 == 0 and text[amount.end] == "s"):
        amount.unit = _unit(amount, spelling, lower, end)
    else:
        end = scaled_end
    if bracketed and not after["close"] and text[end : end + 1] == ")":
        end += 1
    amount.end = end
    if amount.unit and amount.unit not in ("%", "pp"):
        amount.unit += _read_rate(amount, text, end)
    joined = _JOINED.match(text, amount.end)
    return not joined or text[amount.end] >= "\u2e80" or (bool(amount.unit) and not text[amount.end].isalpha())


def _is_name(amount: Quantity, letter: str, text: str, end: int, context: Context) -> bool:
    """Whether a numeral with a scale letter is a name, like 3M, 4K or 12b, and not an amount, like 5M users."""
    printed = text[amount.start : end]
    if (len(printed) > 2 and letter != "b") or letter in "km" or amount.step < 1:
        return printed.lower() == "401k"
    counts = "".join(text[end : end + 20].split()[:1]).strip(".,") in _LISTS["counted"]
    return not counts or printed in (context.subject or "").split()


def _unit(amount: Quantity, spelling: str, lower: str, end: int) -> str | None:
    unit = unit_named(spelling)
    if unit in ("%", "bp") and amount.step > 1:
        amount.step = 1.0  # nobody reads "20%" as anything from 15% to 25%
    if unit == "bp":
        amount.power -= 2
        return "pp"
    if unit == "points" or spelling.lower().startswith("pound"):
        nearby = lower[max(end - 100, 0) : end + 40]
        if unit == "points":
            return "pp" if abs(amount.number) < 30 and _RATIO_WORDS.search(nearby) and "index" not in nearby else unit
        if not lower.startswith(" of ", end) and (amount.power or _MONEY_WORDS.search(nearby)):
            return "GBP"
    return unit


def _read_rate(amount: Quantity, text: str, position: int) -> str:
    """The rest of a rate's unit, such as "/share", or "" when none follows."""
    rest = ""
    while len(rest) < 20 and (rate := _RATE.match(text, position)):
        below = unit_named(rate["unit"]) if rate["unit"] else None
        if rate["article"] and (not (below or rate["noun"] in WORDS["per"]) or _EARLIER.match(text, rate.end())):
            break
        below = singular(below) if below in _TIME_UNITS or below in ("tons", "gallons") else below
        rest += f"/{below or rate['base'] or rate['noun']}"
        amount.end = position = rate.end()
    return rest


_EARLIER = spaced(r" (?:earlier|ago|before|later|after|previously)\b")


def _join(first: Quantity, second: Quantity, link: re.Match[str], lower: str) -> None:
    """Share what two neighbours print once ("$3 to 5 million"), and make them one figure where they are a range."""
    before = [word for word in lower[max(first.start - 40, 0) : first.start].split() if word not in _BOUNDS]
    lead = before[-2:] if before[-1:] in (["by"], ["from"]) else before[-1:]
    opens = not first.power and (
        not first.unit or ((first.unit == second.unit or not second.unit) and second.power > 0)
    )
    comparable = abs(first.number) < 1000 and abs(first.number) < 10 * abs(second.number)
    lacked_unit = not first.unit and second.unit
    if link["and"] and lead != ["between"] and not first.bare:
        return
    if (opens and comparable) or (lacked_unit and second.unit == "pp"):
        first.power = second.power
    if lacked_unit and (first.power == second.power or not link["and"]):
        first.unit, first.step = second.unit, min(first.step, 1.0) if second.unit == "%" else first.step
    elif first.unit and not second.unit and (link["dash"] or second.power or lead == ["between"]):
        second.unit = first.unit
    elif first.unit and second.unit and second.unit.startswith(f"{first.unit}/"):
        first.unit = second.unit
    low, high = first.scaled(first.number), second.scaled(second.number)
    if first.unit != second.unit or (link["and"] and lead != ["between"]) or not (low < high or high < low < 0):
        return
    if link["to"] and lead:
        varies = any(word.startswith(("rang", "vary", "varie", "anywhere", "operat")) for word in before[-4:])
        moved = (
            tag_of(lead[0]) in "UD"
            and not lacked_unit
            and before[-len(lead) - 1 : -len(lead)] not in (["to"], ["will"], ["be"])
        )
        if (lead[-1] == "from" and not varies) or moved:
            return
    first.high, first.end = high, second.end
    first.step = min(first.step, second.step * 10.0 ** (second.power - first.power))


def _read_noun(amount: Quantity, text: str) -> None:
    """Find what a number counts: "subscribers" in "5 million broadband subscribers"."""
    if amount.unit or not (following := _NEXT_WORDS.match(text, amount.end)):
        return
    words = following[0].split()
    for index, word in enumerate(words):
        kind = tag_of(word)
        if kind not in "nN" and not (kind in "aUD" and not index and word.endswith(("ed", "er"))):
            break
        if word[-1].islower() and word[0].islower() and is_plural(word) and word[-2] not in "'’":
            amount.counted = word
            end = amount.end
            rate = _read_rate(amount, text, text.index(word, end) + len(word))
            amount.counted, amount.outer_end, amount.end = word + rate, 0, end
            if rate or not (words[index + 1 :] and is_plural(words[index + 1]) and tag_of(words[index + 1]) == "n"):
                return
    if not amount.counted and (rate := _RATE.match(text, amount.end)) and rate["base"]:
        amount.unit = "1" + _read_rate(amount, text, amount.end)


_PREVIOUS = re.compile(r"([^\W\d_][\w&-]*+)(\.?)\s{1,12}\Z")
_LISTED_REFERENCE = spaced(
    rf"(?i:\b{any_of(_LISTS['references'])})\.? (?:[0-9][\w.]{{0,6}}(?:,? and|,| to| or| through) ){{1,4}}\Z"
)
_PER = spaced(r"(?:\bper |/)\Z")
_PROPER = spaced(r" [A-Z]")


def _is_figure(amount: Quantity, text: str) -> bool:
    """Whether a number measures something, or only names or points: "page 12", "Boeing 737", "(3)", "one of"."""
    start, end, printed = amount.start, amount.end, text[amount.start : amount.end]
    if _PER.search(text, max(start - 6, 0), start):
        return False
    if amount.spelled:
        if amount.bare and amount.number == 1:
            return False
        return not (start and printed[0].isupper() and _PROPER.match(text, end))
    if not amount.bare:
        return not (amount.unit in ("A", "times", "pence", "s", "t", "V", "W", "L") and _is_reference(text, start))
    before, after = text[start - 1 : start], text[end : end + 1]
    if (printed.isdigit() and amount.number < 100) or not start:
        if after in (")", "]") or (
            not start
            and (after in (".", ":", "") or _PROPER.match(text, end))
            and not amount.counted
            and len(text) > end
        ):
            return False
    if before == "[" or (printed.isdigit() and len(printed) > 9) or _is_reference(text, start):
        return False
    if "," in printed or amount.signed:
        return True
    previous = _PREVIOUS.search(text, max(start - 30, 0), start)
    if (
        previous
        and tag_of(previous[1]) == "N"
        and not previous[2]
        and (previous.start() or tag_of(previous[1].lower()) == "n")
    ):
        return amount.counted is not None and amount.counted in _LISTS["counted"]
    return bool(amount.counted) or not _PROPER.match(text, end) or "." in printed


def _is_reference(text: str, start: int) -> bool:
    previous = _PREVIOUS.search(text, max(start - 30, 0), start)
    if not previous:
        return text[max(start - 2, 0) : start - 1] == "," and bool(
            _LISTED_REFERENCE.search(text, max(start - 50, 0), start)
        )
    word = previous[1].lower()
    if word in ("and", "to", "or", "through"):
        return bool(_LISTED_REFERENCE.search(text, max(start - 50, 0), start))
    return word in _LISTS["references"]


def _read_bound(amount: Quantity, lower: str, earliest: int) -> None:
    amount.outer_start, amount.outer_end = amount.start, amount.end
    window = max(amount.start - 24, earliest), amount.start
    if lower[window[0] : window[1]].rstrip().endswith(_BOUND_ENDS) and (bound := _BOUND.search(lower, *window)):
        words = " ".join(bound[1].split())
        earlier = lower[max(bound.start() - 14, 0) : bound.start()].split()[-1:]
        moves = (
            words == "up to"
            and earlier
            and (tag_of(earlier[0]) in "UR" or earlier[0] in ("edged", "went", "moved", "ticked", "inched"))
        )
        if not moves and not (words == "over" and amount.unit in _TIME_UNITS):
            amount.bound = _BOUNDS[words]
            amount.outer_start = amount.start if tag_of(words) == "b" or not words[0].isalpha() else bound.start()
    if trailing := _TRAILING_BOUND.match(lower, amount.end):
        amount.bound, amount.outer_end = (
            "at least" if trailing["plus"] or trailing["more"] else "at most",
            trailing.end(),
        )
