"""One number with all that is attached to it: sign, currency, scale, unit and rate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from provkit.figures.context import Context
from provkit.figures.numbers import (
    CURRENCY_NAME,
    CURRENCY_SIGN,
    MINUS,
    NUMBER_WORDS,
    NUMERAL,
    SCALE,
    SCALE_LETTERS,
    SCALE_PREFIX,
    SCALES,
    currency_code,
    read_numeral,
    scale_power,
)
from provkit.figures.periods import Mention
from provkit.figures.tagging import WORDS, singular
from provkit.figures.units import UNIT, unit_named
from provkit.figures.vocabulary import any_of, meanings, spaced, word_lists

Bound = Literal["about", "at least", "at most"] | None
LISTS = word_lists("numbers")
TIME_UNITS = ("s", "min", "h", "days", "weeks", "months", "years")


@dataclass(slots=True)
class Quantity:
    start: int
    end: int
    number: float  # signed, before its scale
    step: float = 1.0  # what the last significant digit of `number` is worth
    unit: str | None = None
    spelled: bool = False
    power: int = 0
    signed: bool = False
    high: float | None = None  # scale applied
    bound: Bound = None
    counted: str | None = None  # the noun that it counts, which stays among the sentence's words
    outer: tuple[int, int] = (0, 0)  # its span with the words of its bound

    def scaled(self, number: float) -> float:
        return float(f"{number * 10.0**self.power:.15g}") if self.power else number

    @property
    def bare(self) -> bool:
        return not (self.unit or self.power)

    @property
    def money(self) -> bool:
        code = (self.unit or "").partition("/")[0]
        return (len(code) == 3 and code.isupper()) or code in ("cents", "pence")


_FRACTIONS = {word: int(parts) for word, parts in meanings("numbers", "fractions").items()}
_VAGUE = meanings("numbers", "vague")
_VULGAR = {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3}
MULTIPLIERS = {word: 10 ** SCALES[word] for word in LISTS["multipliers"]} | {"dozen": 12}
_WORD, _MULTIPLIER = any_of(NUMBER_WORDS), any_of(MULTIPLIERS)
_HALF = rf"half(?= of\b| the\b| an? (?!{_MULTIPLIER}))"
_PART_OF_WHOLE = rf"(?:{_WORD}|a)(?: |-){any_of(_FRACTIONS)}\b(?! (?:of a )?{_MULTIPLIER})|{_HALF}"
_IN_WORDS = (
    rf"(?:{_WORD}|(?:half )?an?(?= {_MULTIPLIER}\b))\b"
    rf"(?:(?: |-)(?:{_WORD}|{_MULTIPLIER}(?: and(?= {_WORD}\b))?)\b){{0,12}}(?: and a half)?"
)
_NUMBER = spaced(
    rf"(?P<numeral>{NUMERAL})(?P<part>\s?[{''.join(_VULGAR)}]|(?<![0-9]{{2}})/(?:[2348]|16)(?![0-9/]))?"
    rf"|(?P<fraction>{_PART_OF_WHOLE})|(?P<words>{_IN_WORDS})"
    rf"|(?<!in.)(?P<vague>{any_of(_VAGUE)})(?= of )|[{''.join(_VULGAR)}]"
)
# Searching for a first character or word, and only then matching, is several times quicker than one search.
_DIGIT = re.compile(rf"[0-9{''.join(_VULGAR)}]")
_FIRST_WORDS = [*NUMBER_WORDS, *_VAGUE, "half", *(f"a {word}" for word in (*MULTIPLIERS, *_FRACTIONS))]
_NUMBER_WORD = re.compile(rf"[^a-z](?=[abdefhmnostz]){any_of(_FIRST_WORDS)}\b")
_IDENTIFIER = spaced(  # a phone number, a journal's volume and pages, a listing's code, an index's base
    r"(?:\+[0-9]{1,3}(?:[\s.-]\(?[0-9]{1,5}\)?){1,4}[\s.-][0-9]{4}|\+[0-9]{2}(?:\s[0-9]{1,4}){3,5}(?<!\s[0-9]{3})"
    r"|(?:1-)?\(?[0-9]{3}(?:\) ?|[.-])[0-9]{3}[.-][0-9]{4}"
    r"|(?:(?<=[0-9]{4};)|(?<=[0-9]{4};\s))[0-9]{1,4}(?:\([0-9]{1,2}\))?: ?e?[0-9]{1,7}(?:[-–][0-9]{1,5})?"
    r"|(?<=\([A-Z]{3}:\s)[0-9]{4,6}|\(?(?:19|20)[0-9]{2} ?= ?100)(?![0-9])"
)


def amounts(text: str, lower: str, periods: Sequence[Mention], context: Context) -> Iterator[Quantity]:
    """Each number that stands by itself, outside the periods, and is not part of a word, a code or a time."""
    position, ahead = 0, list(reversed(periods))
    words = [match.start() for match in _NUMBER_WORD.finditer(f" {lower}")][::-1]
    digit = _DIGIT.search(lower)
    while True:
        while words and words[-1] < position:
            words.pop()
        if digit and digit.start() < position:
            digit = _DIGIT.search(lower, position)
        if not (digit or words):
            return
        start = words[-1] if words and not (digit and digit.start() < words[-1]) else digit.start() if digit else 0
        while ahead and ahead[-1].end <= start:
            ahead.pop()
        if ahead and ahead[-1].start <= start:
            position = ahead[-1].end
            continue
        before = text[start - 1 : start]
        if code := _IDENTIFIER.match(text, start - (before in ("+", "("))):
            position = code.end()
            continue
        match = _NUMBER.match(
            lower, start - (before == "." and start > position and not text[start - 2 : start - 1].isalnum())
        )
        floor, position = position, max(match.end() if match else 0, start + 1)
        if match and (amount := _in_digits(match, context) if match["numeral"] else _in_words(match)):
            if amount.unit or (_read_left(amount, text, floor, context) and _read_right(amount, text, lower, context)):
                yield amount
            position = max(position, amount.end)


_EXPONENT = spaced(
    r"e(?P<plain>[-+]?[0-9]{1,2})\b| ?[x×] ?10(?:\^(?P<caret>-?[0-9]{1,2})|(?P<raised>⁻?[⁰¹²³⁴-⁹]{1,2}))"
)
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def _in_digits(match: re.Match[str], context: Context) -> Quantity | None:
    numeral, part = match["numeral"], match["part"]
    if not (read := read_numeral(numeral, context.decimal_comma)) or (numeral[0] == "0" and numeral[1:2].isdigit()):
        return None
    digits, decimals = read
    if part:
        number = int(digits) / int(part[1:]) if part[0] == "/" else int(digits) + _VULGAR[part[-1]]
        return Quantity(*match.span(), number, 0.01) if part[0] != "/" or number < 1 else None
    if exponent := _EXPONENT.match(match.string, match.end()):
        decimals -= int(exponent[exponent.lastindex or 0].translate(_RAISED))
    end = exponent.end() if exponent else match.end()
    if decimals:
        return Quantity(match.start(), end, float(f"{digits}e{-decimals}"), float(f"1e{-decimals}"))
    return Quantity(match.start(), end, float(digits), _last_digit(digits))


def _in_words(match: re.Match[str]) -> Quantity | None:
    words = match[0].replace("-", " ").split()
    if match["fraction"]:
        share = NUMBER_WORDS.get(words[0], 1) / _FRACTIONS[words[-1]]
        following = match.string[match.end() : match.end() + 12].split()
        of_whole = following[:1] in (["of"], ["the"]) and following[1:2] not in (["a"], ["an"])
        if share >= 1 or (not of_whole and (words[0] == "a" or "quarter" in words[-1]) and following[:1] != ["of"]):
            return None  # "a third plant", "three quarters in a row"
        return Quantity(*match.span(), share, 0.01, "fraction" if of_whole else None, spelled=True)
    if match["vague"]:
        least = float(_VAGUE[" ".join(words)])
        if len(words) > 1:  # "tens of millions" rules out a billion, where "thousands" is said of any large number
            return Quantity(*match.span(), least, least, spelled=True, high=10 * least)
        return Quantity(*match.span(), least, least, spelled=True, bound="at least")
    if not match["words"]:
        return Quantity(*match.span(), _VULGAR[match[0]], 0.01)
    total = group = 0.0
    for word in words:
        if (multiplier := MULTIPLIERS.get(word, 0)) > 100:
            total, group = total + (group or 1) * multiplier, 0
        elif multiplier:
            group = (group or 1) * multiplier
        elif word in NUMBER_WORDS and (group % 10 or (group % 100 and NUMBER_WORDS[word] > 9)):
            return None  # "two three-bedroom homes", "fifty-fifty"
        else:
            group += 0.5 if word == "half" else NUMBER_WORDS.get(word, 0)
    number = total + group
    return Quantity(*match.span(), number, 0.1 if number % 1 else _last_digit(str(int(number))), spelled=True)


def _last_digit(digits: str) -> float:
    """In prose, a whole number's trailing zeros are not significant."""
    significant = digits.rstrip("0")
    return 10.0 ** (len(digits) - len(significant)) if significant else 1.0


_SIGN = r"(?<![\w%)])[-−–+]|±\s?|\b(?:minus|negative)(?: |-)"
_BEFORE = spaced(
    rf"(?P<open>\()?(?P<sign>{_SIGN})?"
    rf"(?:(?:(?P<currency>(?<![A-Za-z])(?P<scale>{SCALE_PREFIX})?(?P<mark>{CURRENCY_SIGN})|\$)"
    rf"|\b(?P<letters>[A-Z]{{3}}(?=\s)|[A-Z]{{1,3}}\Z)) ?(?P<inner>[(−-])?)?\Z"
)
_PLAIN_BEFORE = re.compile(r"(?<=[a-z,][a-z,] )(?<!minus )(?<!negative )")
_LARGE = spaced(rf"[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9.,]++(?:m| ?(?i:{any_of(SCALES)}))\b")
_SCALED = spaced(rf"\) ?(?:%|{SCALE})")
_BEFORE_HYPHEN = re.compile(r"(?:\b[0-9.]+[A-Za-z]{1,3}|-to|\b(?:sub|top|under|over))[-‑]\Z")


def _read_left(amount: Quantity, text: str, floor: int, context: Context) -> bool:
    """Take in a sign and a currency. False when the number is the tail of a word, a code or a time."""
    start = amount.start
    if start > floor and text[start - 1] == "$" and _PLAIN_BEFORE.match(text, start - 1):  # the usual sum of money
        amount.start, amount.unit = start - 1, context.dollar
        return True
    if (
        not start
        or _PLAIN_BEFORE.match(text, start)
        or not (before := _BEFORE.search(text, max(start - 12, floor), start))
    ):
        return True
    if before["currency"]:
        amount.start, amount.unit = before.start("currency"), currency_code(before["mark"] or "$", context.dollar)
        amount.power = scale_power(before["scale"] or "")
    elif before["letters"] and _LARGE.match(text, start):  # "KES 4 billion" and "N5bn", but not "ASC 606" or "S23"
        amount.unit = currency_code(before["letters"])
        amount.start = before.start("letters") if amount.unit or text[start - 1].isalpha() else start
    sign, inner = before["sign"], before["inner"] if amount.start < start else None
    if sign and (amount.start < start or not before["letters"]):
        amount.start, amount.signed = before.start("sign"), sign[0] != "±"
    # Brackets make a negative in "($4) million" and "was ($4 million)", and only an aside in "€3m ($4 million)".
    follows_verb = (
        before["open"]
        and amount.unit
        and text[max(start - 24, 0) : before.start()].split()[-1:] in (["was"], ["were"], ["of"])
    )
    bracketed = before["open"] and (follows_verb or _SCALED.match(text, amount.end))
    if bracketed or inner or (amount.signed and sign != "+"):
        amount.number, amount.signed = -amount.number, True
        amount.start = before.start() if bracketed else amount.start
    if amount.start < start:
        return True
    previous, earlier = text[start - 1], text[max(start - 2, 0) : start - 1]
    if previous in "-‑":
        return not earlier.isalpha() or bool(_BEFORE_HYPHEN.search(text, max(start - 14, 0), start))
    return not (_LETTER.match(previous) or previous in "#_§^" or (previous in ":/." and earlier.isalnum()))


_LETTER = re.compile("[0-9A-Za-zÀ-ÖØ-öø-ӿ]")  # scripts that have no spaces may touch a number
_AFTER = spaced(
    rf"(?P<close>\))?(?:(?: ?|-(?=[a-z]{{2}}))(?P<scale>{SCALE}|{SCALE_PREFIX})"
    r"(?![.][a-z]|/[sh]\b)(?:\.(?= ?(?:€|EUR|[a-z])))?)?"
    rf"(?:(?:(?<=s) of | ?|-)(?:(?P<currency>{CURRENCY_NAME}|{CURRENCY_SIGN}(?![A-Za-z]| ?\(?[0-9]))"
    rf"|(?![x×] ?[0-9])(?P<unit>{UNIT})))?"
)
_COMPARATIVE = spaced(rf" \({MINUS}?{NUMERAL}\)(?= ?(?:%|per ?cent|{SCALE}))")  # "EUR 12.4 (10.1) million"
_RARE_CURRENCY = spaced(rf" (?P<name>(?:[A-Z][a-z]++ ){{1,2}}{any_of(LISTS['currency_nouns'])}|[A-Z]{{3}})\b")
_NOT_A_MEASURE = spaced(
    r" ?(?:[ap]\.m\b|[ap]m\b|[AP]M\b|o'clock|-?min(?:ute)?s? read\b|% (?:CI\b|confidence|credible))"
)
_JOINED = re.compile(rf"{_LETTER.pattern}|[:/][0-9]|[-‑][A-Z]|\([a-z]\)|-[0-9]++-[0-9]")


def _read_right(amount: Quantity, text: str, lower: str, context: Context) -> bool:
    """Take in a scale, a unit and a rate. False when the number is the head of a word, a code or a time."""
    end, bracketed = amount.end, amount.signed and "(" in text[amount.start : amount.end]
    if _NOT_A_MEASURE.match(text, end):
        return False
    if not bracketed and "(" in text[end : end + 13] and (comparative := _COMPARATIVE.match(text, end)):
        end = comparative.end()
    if not (after := _AFTER.match(text, end)) or (after["close"] and not bracketed):
        return True
    scale, spelling = after["scale"], after["unit"]
    if scale and scale.lower() == "mill" and not (amount.unit or after["currency"]):  # "12 Mill Lane"
        return True
    if scale and scale.lower() in SCALE_LETTERS and not (amount.unit or after["currency"]):
        if _is_unit_letter(after, lower):
            amount.unit, amount.end = scale, after.end("scale")
            amount.unit += read_rate(amount, text)
            return True
        if after.start("scale") > end and scale != "m":
            return True
        if _is_name(amount, after, context):
            return False
    amount.power = scale_power(scale) if scale else amount.power
    amount.end = max(end, after.end("scale"), after.end("close"))
    if after["currency"]:
        amount.unit, amount.end = currency_code(after["currency"], amount.unit or context.dollar), after.end()
    elif (
        spelling
        and not amount.unit
        and not (
            spelling == "s" and text[end] == "s" and amount.number >= 20 and (amount.step > 1 or amount.number > 999)
        )
    ):  # "the 60s"
        amount.end = after.end()
        amount.unit = _unit(amount, spelling, lower)
    elif rare := _RARE_CURRENCY.match(text, amount.end):
        code = currency_code(rare["name"]) if scale or " " in rare["name"] else None
        amount.unit, amount.end = (code, rare.end()) if code else (amount.unit, amount.end)
    if bracketed and not after["close"] and text.startswith(")", amount.end):
        amount.end += 1
    if amount.unit and amount.unit not in ("%", "pp"):
        amount.unit += read_rate(amount, text)
    return not _JOINED.match(text, amount.end) or bool(amount.unit and not text[amount.end].isalpha())


_LENGTHS = re.compile(rf"\b{any_of(LISTS['lengths'])}\b")
_PLURAL_FOLLOWS = spaced(r"(?: [a-z-]++)?? (?:[a-z-]{3,}s|people)\b")


def _is_unit_letter(after: re.Match[str], lower: str) -> bool:
    """Whether "m", "mm" or "t" is a unit and not a scale: "5 m" and "a height of 5m", but not "5m tonnes"."""
    letter, end = after["scale"], after.end("scale")
    if letter != "m":
        return letter in ("mm", "t")
    if after["unit"] or _PLURAL_FOLLOWS.match(lower, end):
        return False
    return after.start("scale") > after.start() or bool(_LENGTHS.search(lower, max(end - 60, 0), end + 12))


def _is_name(amount: Quantity, after: re.Match[str], context: Context) -> bool:
    """Whether a numeral with a scale letter is a name, like 3M, 4K or 12b, and not an amount, like 5M users."""
    letter, end = after["scale"], after.end("scale")
    printed = after.string[amount.start : end]
    if (len(printed) > 2 and letter != "b") or letter in ("k", "m") or amount.step < 1:
        return printed.lower() == "401k"
    counts = "".join(after.string[end : end + 20].split()[:1]).strip(".,") in LISTS["counted"]
    return not counts or printed in (context.subject or "").split()


_RATIO_WORDS = re.compile(r"%|percent|\b(?:margin|rate|share|ratio)\b")
_MONEY_WORDS = re.compile(rf"\b{any_of(LISTS['money'])}")


def _unit(amount: Quantity, spelling: str, lower: str) -> str | None:
    unit = unit_named(spelling)
    if unit in ("%", "bp"):
        amount.step = min(amount.step, 1.0)  # nobody reads "20%" as anything from 15% to 25%
    if unit == "bp":
        amount.power -= 2
        return "pp"
    if unit == "points" or spelling.lower().startswith("pound"):
        nearby = lower[max(amount.end - 100, 0) : amount.end + 40]
        if unit == "points":
            return "pp" if abs(amount.number) < 30 and _RATIO_WORDS.search(nearby) and "index" not in nearby else unit
        if not lower.startswith(" of ", amount.end) and _MONEY_WORDS.search(nearby):
            return "GBP"
    return unit


_RATE = spaced(
    r"(?: ?/ ?|(?: |-)per(?: |-)|(?P<article> an?(?: |-)))"
    rf"(?:(?P<unit>{UNIT})|(?P<base>1(?:0|[,.\s](?=000))++|million|thousand)\b"
    rf"|(?:{any_of(LISTS['share_kinds'])} ){{0,2}}(?P<noun>[A-Za-z]++))"
    r"(?P<earlier> (?:earlier|ago|before|later|after|previously)\b)?"
)


def read_rate(amount: Quantity, text: str) -> str:
    """Take in the rest of a rate's unit, such as "/share", and return it."""
    rest = ""
    while len(rest) < 20 and (rate := _RATE.match(text, amount.end)):
        below = unit_named(rate["unit"]) if rate["unit"] else None
        if rate["article"] and (rate["earlier"] or not (below or rate["noun"] in WORDS["per"])):
            break
        base = re.sub(r"[.\s]", ",", rate["base"] or "")
        rest += f"/{singular(below) if below and len(below) > 3 else below or base or rate['noun']}"
        amount.end = rate.start("earlier") if rate["earlier"] else rate.end()
    return rest
