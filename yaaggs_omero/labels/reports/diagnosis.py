"""Read the diagnosis of one part. Line breaks and letter case play no role, since exports lose both."""

import difflib
import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from yaaggs_omero.labels.parser import plain
from yaaggs_omero.labels.readings import BENIGN, CANCER, NEITHER, UNLABELLED, Reading, ambiguous, conflict
from yaaggs_omero.labels.reports import phrases as p
from yaaggs_omero.labels.reports.scores import grade_in


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?![a-z])")


_THING = rf"(?:{p.QUALIFIER} ){{0,5}}(?:{p.PIN}|{p.ATYPIA}|{p.FEATURE}|{p.CANCER})(?: \([a-z-]+\))?"
_SEEN = r"(?:identified|seen|present|found|detected|noted|evident|observed)"
_LIST = rf"{_THING}(?:(?:, ?{_THING}){{0,6}}(?:,? (?:or|nor|and/or) | ?/ ?){_THING}){{0,4}}"
_NEGATIONS = [
    # In a form, the "no" of "Carcinoma: no" must not deny the key that follows. So this is tried before "no ...".
    _phrase(rf"{_THING} ?: ?(?:no|none|negative)(?= ?(?:$|[.;]|[a-z -]{{1,40}}:))"),
    _phrase(rf"(?:negative for|free (?:of|from)) {_LIST}(?:(?:, ?{_THING}){{0,6}},? and {_THING})?"),
    _phrase(rf"(?:no|without|neither|nor|nil|absence of) {_LIST}"),
    _phrase(rf"(?:{_THING} (?:and|or) )?{_THING}(?: ?[:-] ?| )(?:(?:is|are|was|were) )?(?:not {_SEEN}|absent)"),
]
_GAP = " § "  # takes the place of what has been understood
_RUNS_ON = re.compile(rf"§ (?:,|and) ?(?:{p.QUALIFIER} )*{p.CANCER}")
_DOUBTED = _phrase(rf"{p.DOUBT}(?: {_THING})?|{p.CANCER} (?:is )?{p.DOUBT}")
_NO_GRADE = _phrase(
    r"(?:too (?:scanty?|small|little|few)|insufficient) (?:to|for) (?:be )?grad(?:e|ed|ing)|not graded|too small"
    r"|(?:grade|group|score):? (?:is )?(?:not|can ?not be) (?:assigned|assessed|determined|given)"
)
_NO_PROSTATE = _phrase(
    rf"(?:no|without) {p.PROSTATE_TISSUE}|{p.PROSTATE_TISSUE} (?:(?:is|are) )?(?:not {_SEEN}|absent)"
)
_IN_BRACKETS = re.compile(rf"\([^()]{{0,80}}\b{p.HISTORY}\b[^()]{{0,120}}\)")
_LOOKS_BACK = re.compile(rf"\b{p.HISTORY}\b.*?(?:\. |$)")
_BESIDE_CANCER = _phrase(
    r"(?:core(?: #?\d+)?s?(?: is| are| shows?)?:?|intervening|remaining|remainder|other|background|adjacent|admixed"
    r"|surrounding|with|and|in|of|between)(?: [a-z]+){0,3} benign"
)
_CANCER, _PIN, _ATYPIA, _BENIGN = map(_phrase, (p.CANCER, p.PIN, p.ATYPIA, p.BENIGN))
_FEATURE, _HARMLESS, _TREATED, _NOT_FINAL = map(_phrase, (p.FEATURE, p.HARMLESS_PHRASE, p.TREATED, p.NOT_FINAL))
_OTHER_TUMOUR, _OTHER_SPECIMEN, _OTHER_TISSUE = map(_phrase, (p.OTHER_TUMOUR, p.OTHER_SPECIMEN, p.OTHER_TISSUE))
_PROSTATE = _phrase(rf"{p.PROSTATE_TISSUE}|glands")
_INVASION = _phrase(r"invasion|infiltration|pni|epe|extension|cribriform|gleason|pattern [345]")
_WORD = re.compile(r"[^\W\d_]+|[?§]")
_OFTEN_MISTYPED = ("adenocarcinoma", "carcinoma", "gleason", "benign", "prostatic", "malignancy", "score", "group")


@dataclass(frozen=True, slots=True)
class Diagnosis:
    reading: Reading
    words: str = ""  # those that gave the reading; no more of a report is ever kept
    is_alarming: bool = False  # it names a cancer or a doubt, and does not deny it


@dataclass
class DiagnosisReader:
    """Reads the text of one part.

    `meanings` translates a lab's own phrases into ours, and `harmless` lists its phrases that change no diagnosis.
    """

    meanings: Mapping[str, str] = field(default_factory=dict)
    harmless: Iterable[str] = ()

    def __post_init__(self) -> None:
        self._own = {plain(text): "" for text in self.harmless} | {plain(k): plain(v) for k, v in self.meanings.items()}
        self._own.pop("", None)
        self._own_pattern = _phrase("|".join(map(re.escape, sorted(self._own, key=len, reverse=True))) or "(?!)")
        self.read = functools.lru_cache(10_000)(self._read)

    def _read(self, written: str) -> Diagnosis:
        text = self._own_pattern.sub(lambda match: self._own[match[0]], plain(written)) if self._own else plain(written)
        text = _IN_BRACKETS.sub(" ", _WORD.sub(lambda word: _spelt(word[0]), text.replace("§", " ")))
        text = " ".join(_HARMLESS.sub(" ", text).split())
        present = _diagnosis(_LOOKS_BACK.sub(" ", text))
        if present.reading.is_cancer or not _LOOKS_BACK.search(text):
            return present
        # Without a full stop, the history may have run on into the diagnosis.
        doubt = ambiguous("its history cannot be told from its diagnosis")
        return Diagnosis(doubt, present.words, present.is_alarming or _diagnosis(text).is_alarming)


@functools.lru_cache(50_000)
def _spelt(word: str) -> str:
    """Return a word with its spelling corrected, if it is nearly one of those that are often mistyped."""
    if len(word) < 5 or word in p.HARMLESS_WORDS or _CANCER.fullmatch(word) or _OTHER_TUMOUR.search(word):
        return word
    swapped = [one for one in _OFTEN_MISTYPED if sorted(one) == sorted(word) and one[0] == word[0]]
    close = difflib.get_close_matches(word, [one for one in _OFTEN_MISTYPED if one[:2] == word[:2]], 1, cutoff=0.85)
    return (swapped or close or [word])[0]


def _diagnosis(text: str) -> Diagnosis:
    lacks_prostate = _NO_PROSTATE.search(text)
    text, denials = _taken_out(text, *_NEGATIONS)
    runs_on = _RUNS_ON.search(text)
    text, ungraded = _taken_out(text, _NO_GRADE)
    text, benign = _taken_out(_BESIDE_CANCER.sub(" ", text) if _CANCER.search(text) else text, _BENIGN)
    benign += [denial for denial in denials if _CANCER.search(_ATYPIA.sub("", denial))]
    unfit = _OTHER_TUMOUR.search(text) or _NOT_FINAL.search(text) or _OTHER_SPECIMEN.search(text)
    text, doubts = _taken_out(text, _DOUBTED, _ATYPIA)
    text, pins = _taken_out(text, _PIN)
    grade, treated = grade_in(text), _TREATED.search(text)
    text, cancers = _taken_out(text, _CANCER)
    is_alarming = bool(grade or cancers or doubts or unfit or _INVASION.search(text))

    def said(reading: Reading, *words: str) -> Diagnosis:
        return Diagnosis(reading, "; ".join(dict.fromkeys(words))[:300], is_alarming)

    if reason := unfit or lacks_prostate or ((cancers or grade) and treated):
        return said(NEITHER, *cancers[:1], reason[0])
    if doubts and not (cancers and grade):
        return said(NEITHER, *doubts)
    if (cancers or grade) and benign:
        return said(conflict("it reads as both benign and cancer"), *benign, *cancers[:1], *(grade[1] if grade else ()))
    if grade:
        return said(grade[0], *cancers[:1], *grade[1])
    if cancers:
        if runs_on:
            return said(ambiguous("it is not clear whether the cancer is denied"), *denials, *cancers)
        unknown = _unknown(_FEATURE.sub(_GAP, text), p.HARMLESS_WORDS | p.CANCER_WORDS)
        return said(_not_understood(unknown) if unknown else CANCER, *cancers[:1], *ungraded)
    if unknown := _unknown(_OTHER_TISSUE.sub(_GAP, text), p.HARMLESS_WORDS) + tuple(ungraded):
        return said(_not_understood(unknown), *benign)
    if (other := _OTHER_TISSUE.search(text)) and not _PROSTATE.search(text) and not pins:
        return said(replace(NEITHER, why="it may hold no prostate glands"), *benign, other[0])
    return said(BENIGN if benign or pins else UNLABELLED, *benign, *pins)


def _taken_out(text: str, *patterns: re.Pattern[str]) -> tuple[str, list[str]]:
    found: list[str] = []
    for pattern in patterns:
        if matches := [match[0] for match in pattern.finditer(text)]:
            text, found = pattern.sub(_GAP, text), found + matches
    return text, found


def _unknown(text: str, known: frozenset[str]) -> tuple[str, ...]:
    """Return each run of words that are not known."""
    runs = groupby(_WORD.findall(text), key=lambda word: word in known or word == "§")
    return tuple(" ".join(list(words)[:6]) for is_known, words in runs if not is_known)


def _not_understood(unknown: tuple[str, ...]) -> Reading:
    return replace(ambiguous(f'"{unknown[0]}" is not understood'), unknown=unknown[:3])
