"""Cut a report into passages, each with its kind of section and the parts that it is about."""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from yaaggs_omero.labels.reports import phrases
from yaaggs_omero.labels.settings import Section
from yaaggs_omero.labels.slide_names import plain_part

_COLON = r"(?= ?(?:\([a-z]+\))? ?:)"
_HEADINGS: dict[Section, str] = {
    "addendum": r"(?:addend(?:um|a)|amendment|supplementa(?:ry|l)|amended|corrected|revised(?= (?:rep|diag|final)))"
    r"(?: (?:final |pathologic )?(?:report|diagnosis|comment))?(?! (?:will|to|is|from|by|after)\b)",
    "history": r"clinical (?:history|details|information|notes?|data|diagnosis|indications?|summary|impression)"
    rf"|(?:pre|post)-?op(?:erative)? diagnosis|(?:history|indications?|clinical|(?:previous|prior) \w+){_COLON}",
    "gross": r"macroscop(?:y|ic(?:ally)?)(?: description| examination)?|gross (?:description|examination|findings)"
    rf"|(?:gross|macro|specimens?(?:\(s\))? (?:received|submitted)|specimens){_COLON}",
    "microscopy": r"microscop(?:y|ic (?:description|examination|findings|report))"
    rf"|(?:micro|microscopic|histology){_COLON}",
    "summary": r"conclusions?|(?:case |diagnostic )?summary|synoptic report"
    r"|(?:overall|composite|global|highest|worst)(?=[^.:]{0,50}\b(?:case|all (?:specimens|cores|parts)))"
    r"|(?<=\. )(?:overall|composite|global)(?![^.:]{0,50}\bthis\b)",
    "diagnosis": r"(?:final|pathologic(?:al)?|histologic(?:al)?|microscopic|original) (?:\w+ )?diagnos[ie]s"
    rf"|original report|(?:diagnos[ie]s|opinion|interpretation|impression){_COLON}|diagnos[ie]s(?= \(?\w[.):])",
    "comment": rf"comments?(?![.)])|(?:notes?|nb|references?|pathologist|disclaimer){_COLON}|electronically signed"
    r"|(?:reported|signed|authori[sz]ed|verified|validated|reviewed) by|this case (?:was|has been)|dr\.? (?=\w)",
}
_BETWEEN_GROUPS = r"(?:(?!carcinoma|cancer|prostat|left|right).){0,90}?"
_LEGEND = r"(?:gleason(?: scores?)? ?(?:≤|<=?|2 ?- ?)[^a-z]{1,12})?(?:grade )?" + _BETWEEN_GROUPS.join(
    rf"group {group}\b" for group in range(1, 6)
)
_IN_A_SENTENCE = re.compile(r"\b(?:see|an?|the|in|for|of|and|this|is|was|been|no) \(?$", re.IGNORECASE)

_KEYWORD = r"(?:parts?|specimens?|jars?|containers?|pots?|samples?)"
_LETTER, _NUMBER = r"[a-z](?:[1-9](?!\d))?", r"\d{1,2}"
_JOIN = r"(?: ?(?:,|&|-|, and|, &) ?| (?:and|to|through) )"
_LABELS = (
    rf"(?P<labels>{_LETTER}(?:{_JOIN}{_LETTER}){{0,30}}|{_NUMBER}(?:{_JOIN}{_NUMBER}){{0,30}})(?![\w+%/=]|\.\d| [+=])"
)
_COUNTED = r"(?! ?(?:mm|cm|cores?|of|x)\b)"
_LABEL = re.compile(
    rf"(?<![^\s.:;])(?:(?P<keyword>{_KEYWORD})(?: | ?# ?))?[(\[]?{_LABELS}{_COUNTED}"
    r"(?P<mark> ?(?:\.\)|[.):\]]|-(?= )))?",
    re.IGNORECASE,
)
_MENTION = re.compile(
    rf"\b(?:{_KEYWORD}|blocks?|slides?)(?: | ?# ?){_LABELS}{_COUNTED}|\b(?P<block>[a-z])[1-9]\b", re.IGNORECASE
)
# After these, a letter or a number is no part's heading.
_NO_LABEL_AFTER = re.compile(
    r"(?:\b(?:group|grade|gg|score|gleason|pattern|isup|rads|lesion|target|roi|zone|sector|core|level|block|x|of|in|on"
    r"|with|see|to|and|from|as|than|for|is|vitamin|hepatitis)|[=+/#]|\b(?:group|grade|score|pattern):) ?$",
    re.IGNORECASE,
)
_SITE = re.compile(rf"""[ :"'(-]*(?:{"|".join(phrases.SITE_WORDS)}|location|site|needle)\b(?![.)])""", re.IGNORECASE)
_FINDING_OR_TITLE = re.compile(
    r"[ :-]*(?:benign|negative|no |(?:acinar |invasive )?adenocarcinoma|atypical|high.grade|sections?\b|th[ei]se?\b"
    r"|there (?:is|are)\b|(?:all|both|one|two|three|four|five|six)(?: [a-z]+){0,3} cores?\b"
    r"|(?:the )?cores?\b|[a-z]{2}[\w ,/#()]{0,50}(?::| - ))",
    re.IGNORECASE,
)
_BARE_LABEL = re.compile(r"^[ \t]*([a-z]|\d{1,2})[ \t]+(?=(?:prostate|left|right)\b)", re.IGNORECASE | re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:\.br|\.sp\d*|X0[AD](?:0A)?|[FSRE])\\|<(?:br|/?p|/?div|/?li) ?/?>|_x000D_|\\[rn]|~")


class Passage(NamedTuple):
    section: Section
    parts: tuple[str, ...]  # none for a remark about the whole case
    text: str


class _Mark(NamedTuple):
    """A section's heading, or the label of some parts."""

    start: int
    end: int
    section: Section | None = None
    parts: tuple[str, ...] = ()
    names_site: bool = False


class Layout:
    """Cuts reports into passages. `headings` are a lab's own headings, each with its kind of section."""

    def __init__(self, headings: Mapping[str, Section]) -> None:
        own = {kind: [re.escape(text) for text in headings if headings[text] == kind] for kind in _HEADINGS}
        patterns = {kind: "|".join([*own[kind], usual]) for kind, usual in _HEADINGS.items()}
        kinds = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
        self._heading = re.compile(rf"\b(?:{kinds}|(?P<legend>{_LEGEND}))(?:(?<= )|(?![a-z]))", re.IGNORECASE)

    def passages(self, report: str) -> Iterator[Passage]:
        text = _in_one_line(report)
        headings = list(self._headings(text))
        marks = sorted(headings + _labels(text), key=lambda mark: mark.start)
        kinds = [heading.section for heading in headings]
        has_gross_in_each_part = kinds.count("gross") > 1
        section: Section = "diagnosis"
        parts: tuple[str, ...] = ()
        seen, start = set[str](), 0
        for mark in marks:
            if mark.start < start:
                continue
            yield Passage(section, parts, text[start : mark.start])
            start = mark.end
            if mark.section is None:
                parts, is_new = mark.parts, mark.names_site and seen.isdisjoint(mark.parts)
                # A comment may stand between two parts, and a history may be followed by no heading.
                is_unheaded = section == "history" and not {"diagnosis", "microscopy", "summary"} & set(kinds)
                section = "diagnosis" if is_new and (section == "comment" or is_unheaded) else section
                seen |= set() if section in ("gross", "history") else set(parts)
            else:
                is_a_key = mark.section in ("diagnosis", "microscopy") and section == "diagnosis"
                stays = is_a_key or (has_gross_in_each_part and mark.section in ("gross", "microscopy", "diagnosis"))
                if not (section == "addendum" and mark.section == "comment"):
                    section, parts = mark.section, parts if stays else ()
        yield Passage(section, parts, text[start:])

    def _headings(self, text: str) -> Iterator[_Mark]:
        for match in self._heading.finditer(text):
            is_keyed = text.startswith(":", match.end())
            if match["legend"]:
                yield _Mark(match.start(), match.end(), "comment")
            elif is_keyed or not _IN_A_SENTENCE.search(text, max(0, match.start() - 8), match.start()):
                yield _Mark(match.start(), match.end(), next(kind for kind in _HEADINGS if match[kind]))


def parts_named_in(text: str) -> set[str]:
    """Return the parts that a sentence mentions, as in "part B" or "block B1"."""
    return {part for match in _MENTION.finditer(text) for part in _listed(match["labels"] or match["block"])}


def _in_one_line(report: str) -> str:
    text = _ESCAPE.sub("\n", html.unescape(report).replace("\\T\\", "&"))
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    return " ".join(_BARE_LABEL.sub(r"\1. ", text).split())


def _labels(text: str) -> list[_Mark]:
    """Return the marks, such as "A." or "Part 2:", at which parts begin.

    They are all letters or all numbers. If a report has both, the kind that less often names a site lists findings.
    """
    found: dict[bool, list[_Mark]] = {}
    for match in _LABEL.finditer(text):
        if not (match["keyword"] or match["mark"]):
            continue
        if _NO_LABEL_AFTER.search(text, max(0, match.start() - 12), match.start()):
            continue
        names_site = bool(_SITE.match(text, match.end()))
        is_keyed = match["keyword"] and (match["mark"] or "").strip() not in (".", ")")
        if names_site or is_keyed or _FINDING_OR_TITLE.match(text, match.end()):
            parts = _listed(match["labels"])
            found.setdefault(parts[0].isdecimal(), []).append(_Mark(*match.span(), None, parts, names_site))
    return max(found.values(), key=lambda marks: sum(mark.names_site for mark in marks), default=[])


def _listed(labels: str) -> tuple[str, ...]:
    """Return the parts in a list such as "A, C-E and G". A block's number is dropped."""
    parts: list[str] = []
    is_range = False
    for token in re.findall(r"through|to|and|-|[a-z]\d?|\d+", labels.lower()):
        if token in ("through", "to", "-", "and"):
            is_range = token != "and"
            continue
        part = plain_part(token if token.isdecimal() else token[0])
        if is_range and part.isdecimal():
            parts += map(str, range(int(parts[-1]) + 1, int(part)))
        elif is_range:
            parts += map(chr, range(ord(parts[-1]) + 1, ord(part)))
        parts.append(part)
        is_range = False
    return tuple(dict.fromkeys(parts))
