"""What one clause of a report says. Every word must have a role, or the lab must have answered for its wording.

A clause becomes a string with one letter for each word or phrase, as `phrases.py` lists them. "No PIN or carcinoma is
seen" is `oP|CqY`. Denials are then found in that string, which keeps their rules short, and apart from the words.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal, NamedTuple

from yaaggs_omero.labels.parser import plain
from yaaggs_omero.labels.reports import phrases
from yaaggs_omero.labels.reports.scores import Score, take_scores

LONGEST_CLAUSE = 1000  # characters; a whole form that has lost its line breaks has about 500

Answer = Literal["benign", "cancer", "harmless", "leave out"]


class Sign(Enum):
    """One thing that a clause says."""

    CANCER = auto()
    BENIGN = auto()
    MILD = auto()  # benign, but it contradicts no cancer, as PIN or "the other core is benign"
    LESION = auto()  # a benign lesion, which does not say that there is no cancer
    ATYPICAL = auto()
    UNFIT = auto()  # the part is no example of either class
    OTHER_ORGAN = auto()
    RESECTION = auto()  # the specimen is no needle biopsy
    PENDING = auto()
    FEATURE = auto()  # it makes sense only beside a cancer
    TREATED = auto()
    GLANDS = auto()
    OTHER_TISSUE = auto()
    LOOKS_BACK = auto()  # it quotes an earlier cancer, whose words may run on into today's
    REVISES = auto()
    OVERALL = auto()
    ALARM = auto()  # it names a cancer, a score or a doubt, and does not deny it
    UNKNOWN = auto()
    TAUGHT = auto()

    __hash__ = object.__hash__  # an enum's own is written in Python, and took a fifth of the time


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    wording: str
    signs: frozenset[Sign]
    scores: tuple[Score, ...] = ()
    words: tuple[str, ...] = ()  # those that say what was found

    @property
    def read_as(self) -> Answer | Literal["unknown"]:
        if Sign.UNKNOWN in self.signs:
            return "unknown"
        if self.signs & {Sign.UNFIT, Sign.PENDING, Sign.REVISES}:
            return "leave out"
        if Sign.CANCER in self.signs:
            return "cancer"
        if Sign.ATYPICAL in self.signs:
            return "leave out"
        return "benign" if self.signs & {Sign.BENIGN, Sign.MILD} else "harmless"


_TAUGHT: dict[Answer, set[Sign]] = {
    "benign": {Sign.BENIGN, Sign.GLANDS},
    "cancer": {Sign.CANCER, Sign.ALARM},
    "harmless": set(),
    "leave out": {Sign.UNFIT},
}
_DIGITS = re.compile(r"\d[\d.,]*")
_SPACING = re.compile(r" (?=[+=/%:,)])|(?<=[+=/(]) ")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:(?<=7)[ab]\b)?|\b(?:iii?|iv)\b")
_EMPTY_BOX, _TICKED_BOX = r"\[ *\]|\( +\)|[☐□○◯]|(?<!\w)_{3,}(?!\w)", r"\[ *[x✓✔*] *\]|_+x_+|[☒☑⊠✓✔◉]"
BOX = re.compile(rf"({_EMPTY_BOX})|{_TICKED_BOX}", re.IGNORECASE)
_BOX_AMONG_OTHERS = re.compile(rf"{BOX.pattern}|\( *x *\)|[■●]", re.IGNORECASE)


def wording_of(clause: str) -> str:
    """Return a clause with its numbers masked, except zero, and without differences of letter case or spacing."""
    return _SPACING.sub("", _masked(plain(clause.replace("_", "‗")))).strip(" .;")


def _masked(text: str) -> str:
    return _NUMBER.sub(lambda number: "#" if number[0].strip("0.,") else "0", text)


class ClauseReader:
    """Reads clauses. `own` turns a lab's phrases into ours, and `answers` has its pathologist's word on wordings."""

    def __init__(self, own: Mapping[str, str], answers: Mapping[str, Answer]) -> None:
        self._own, self._answers = {plain(text): plain(ours) for text, ours in own.items() if plain(text)}, answers
        longest_first = "|".join(map(re.escape, sorted(self._own, key=len, reverse=True)))
        self._own_phrase = re.compile(rf"(?<![^\W\d])(?:{longest_first or '(?!)'})(?![^\W\d])")
        self.read = functools.lru_cache(50_000)(self._read)

    def _read(self, written: str) -> Clause:
        if len(written) > LONGEST_CLAUSE:
            return Clause(written[:LONGEST_CLAUSE], "(an overlong clause)", frozenset({Sign.UNKNOWN, Sign.ALARM}))
        text = plain(_ticked(written)).replace("(s)", "s").replace("§", "¤").replace("¶", "¤")
        if self._own:
            text = self._own_phrase.sub(lambda match: f" {self._own[match[0]]} ", text)
        text, scores = take_scores(text)
        meaning = _meaning(" ".join(_masked(_YEAR.sub(" previously ", text)).split()))
        signs, live = meaning.signs, tuple(scores[at] for at in meaning.scores)
        if any(one.is_named and one.kind != "third" for one in live) and not signs & {Sign.ATYPICAL}:
            signs |= {Sign.CANCER}
        if Sign.BENIGN in signs and Sign.LESION not in signs and _is_about_only_some(text):
            signs = signs - {Sign.BENIGN}
        clause = Clause(written, wording_of(written), signs, live, (*meaning.words, *(one.words for one in live)))
        if (answer := self._answers.get(clause.wording)) is None or answer == clause.read_as:
            return clause
        words = () if answer == "harmless" else (clause.wording,)
        signs = frozenset({Sign.TAUGHT, *_TAUGHT[answer], *(signs & {Sign.OVERALL})})
        if answer == "leave out" and Sign.ALARM in clause.signs:
            signs |= {Sign.ALARM}
        scores = scores if Sign.UNKNOWN in clause.signs else live or scores
        return replace(clause, signs=signs, scores=scores, words=(*words, *(one.words for one in scores)))


def _is_about_only_some(text: str) -> bool:
    """Return whether a clause leaves some cores open, as "benign in 2 of 3" and "tumour: 0 mm, 4 mm" do."""
    counts = re.findall(r"\bin ([1-9]\d?) ?(?:of|out of|/) ?(?:the )?(\d\d?)\b", text)
    has_another_length = re.search(r"(?<![\d.])0 ?(?:mm|%)[^,]*, ?[1-9][\d.]* ?(?:mm|%)", text)
    return bool(has_another_length) or any(int(some) < int(every) for some, every in counts)


def _ticked(clause: str) -> str:
    """Return a clause of a form without the choices that are not ticked. A box stands before its words, or after."""
    if not BOX.search(clause):
        return clause
    boxes = list(_BOX_AMONG_OTHERS.finditer(clause))
    key, colon, lead = clause[: boxes[0].start()].rpartition(":")
    starts, ends = [box.start() for box in boxes], [box.end() for box in boxes]
    after = [clause[start:end] for start, end in zip(ends, [*starts[1:], None], strict=True)]
    if not after[-1].strip(" ."):
        if len(boxes) == 1 and colon and not lead.strip():  # the box answers the key
            return "" if boxes[0][1] else f"{key}: yes"
        choices = [lead, *after[:-1]]
    elif lead.strip():
        return clause  # words stand on both sides of the boxes, so the clause will not be understood
    else:
        choices = after
    ticked = [choice.strip() for box, choice in zip(boxes, choices, strict=True) if not box[1]]
    return f"{key}{colon} {', '.join(ticked)}" if ticked else ""


class _Meaning(NamedTuple):
    signs: frozenset[Sign]
    scores: tuple[int, ...]  # the places of those that count
    words: tuple[str, ...]


_YEAR = re.compile(r"(?<![\w/.-])(?<!isup )(?<!isup \()(?<!who )(?<!who \()(?:19|20)\d\d\b(?![/-]| (?:isup|who))")
_TOKEN = re.compile(
    "(?:" + "|".join(f"({pattern})" for _, pattern in phrases.PHRASES) + r")(?![^\W\d])|[^\W\d_]+(?:'s)?|\S"
)
_SIGNS = dict.fromkeys("-\"'`\u2018\u2019“”<>≤≥~=*\u00d7", "w") | {sign: sign for sign in ",:()#0"}
_SIGNS |= {"§": "S", "¶": "t", "?": "D", "&": "&", "/": "|", "[": "(", "]": ")", ".": "/", ";": "/", "|": ",", "+": "+"}
_OFTEN_MISTYPED = ("adenocarcinoma", "carcinoma", "gleason", "benign", "prostatic", "malignancy", "score", "group")

_THING = r"[ACFGKMOPTVbt]"
_NO_CANCER = r"[AFGKMOPTbt]"
# One item of a list. Little may stand between a "no" and a cancer, since "no change in the cancer" denies none.
_ITEM = rf"(?:[qsV]*C+|[qswV]{{0,5}}{_NO_CANCER}+(?:w(?=[,|&]))?)(?:\({_THING}\))?"
_LIST = rf"{_ITEM}(?:(?:,{_ITEM})*,?\|+o?{_ITEM})*"
_ONE = rf"(?:C+(?:[qsV#(),](?<!,))*|{_NO_CANCER}[qsw#()]*|[Vk][Vkq#()]*)(?:Y(?=:))?"
_DENIALS = [
    # In a form, the "no" of "Carcinoma: no" must not deny the key that follows, so this is tried first.
    re.compile(rf"(?:{_ONE}\|q*)*(?:{_ONE}|B[qsG]*):(?:[ong]|0(?:[|q]#)?q*)(?=$|[/,)]|[^,:/]{{1,5}}:)"),
    re.compile(rf"N{_LIST}(?:(?:,{_ITEM})*,?&{_ITEM})?(?![q]*:)"),
    re.compile(rf"o{_LIST}(?![q]*:)|[No]q*[Vk]+"),
    re.compile(rf"(?:{_ONE}[&|][qs]*)*{_ONE}[:w]?q*(?:n|g(?![qsw]*{_THING}))"),
    re.compile(r"[gn][qs]*[FK]"),
    re.compile(r"C[qV:(]*w?0(?:[|q]#)?q*|0[q#|w]*(?:V[qw]*C?|/?C)|Vq*0"),
]
_DOES_NOT_APPLY = re.compile(rf"(?:{_THING}|k)[Vkqw#()]*:?z|[Ft][qw#()]*:?D$")
_DOUBTED = re.compile(r"D[/,D]*[qsw]*(?:[AFPb]|C(?![,(]?[kw]*S))|(?<=A)[^CSB]*D")
_HISTORY = re.compile(r"\([^()]*H[^()]*\)|H.*")
_NOT_UNDERSTOOD = re.compile(
    r"""!
    |N|[ong](?<!:[ong])|[CBAS][^,/]*:[ong]  # a denial of nothing that we know
    |^[qsY]*:?[onz](?:$|.*:)|^w?0q*$
    |^[#(),+]+$|^[^S]*k:$  # a piece of a score that a line break has cut off
    |(?<![#S])\+|\+(?![#S])  # a sign, which may mean yes
    |fq*C  # "examined for carcinoma"
    |C[^,/]*0|0[^,/]*C
    """,
    re.VERBOSE,
)
# With no score, such a cancer may be one more item of a denied list, or one side of a doubt.
_NOT_AFFIRMED = re.compile(r"[_~][,&]?[qs]*C|C,[qs]*[=~]|C[qs]*b|0.*C|C.*0")
# Without a score, a cancer beside such words may only have been looked for, feared or ruled out.
_ONLY_MENTIONED = re.compile(
    r"\b(?:benign|atroph|adenosis|risk|test|clinic|request|evaluat|assess|examin|marker|stain)"
)
_ONLY_A_KEY = re.compile(r"C(?=[qsw,()]*:[^Y#SCVk]*$)")  # "Tumour type: acinar" finds no tumour
_SIGN_OF = {
    "C": Sign.CANCER,
    "A": Sign.ATYPICAL,
    "P": Sign.MILD,
    "b": Sign.LESION,
    "T": Sign.TREATED,
    "W": Sign.PENDING,
    "G": Sign.GLANDS,
    "M": Sign.OTHER_TISSUE,
    "R": Sign.REVISES,
    "Z": Sign.OVERALL,
    "X": Sign.OTHER_ORGAN,
    **dict.fromkeys("FkSt", Sign.FEATURE),
    **dict.fromkeys("OED", Sign.UNFIT),
    "U": Sign.RESECTION,
}


@functools.lru_cache(50_000)
def _meaning(text: str) -> _Meaning:
    """Return what a masked clause says. Clauses that differ only in their numbers are worked out once."""
    tokens = list(_TOKEN.finditer(text))
    written = "".join(map(_role, tokens))
    signs: set[Sign] = set()
    roles = _without_history(re.sub(r"(?<=#)\|(?=#)", "q", written), signs)
    roles = re.sub(r"^((?:[qsw,]*[,s])?[qs]*:?[qs]*)g$", r"\1B", roles)  # "negative" alone is a diagnosis
    denials: list[tuple[int, int]] = []
    for pattern in _DENIALS:
        denials += [match.span() for match in pattern.finditer(roles) if "C" in match[0]]
        roles = pattern.sub(_denied, roles)
    roles = _DOES_NOT_APPLY.sub(lambda match: "_" * len(match[0]), roles)
    roles = _DOUBTED.sub(_doubted, roles)
    roles = _ONLY_A_KEY.sub("k", roles)
    if "S" not in roles and _ONLY_MENTIONED.search(text):
        roles = roles.replace("C", "F")
    if "R" in roles and (replaced := re.search(r"\bfrom\b.*?§.*?\bto\b", text)):  # "changed from 3+3 to 3+4"
        roles = "".join("_" if one.start() in range(*replaced.span()) else roles[at] for at, one in enumerate(tokens))
    signs |= _signs_in(roles, text)
    if "!" in written or _NOT_UNDERSTOOD.search(roles) or ("S" not in roles and _NOT_AFFIRMED.search(roles)):
        signs.add(Sign.UNKNOWN)
        if any(phrases.ALARM.search(token[0]) for token, role in zip(tokens, written, strict=True) if role == "!"):
            signs.add(Sign.ALARM)
    words = [text[tokens[start].start() : tokens[end - 1].end()] for start, end in denials]
    words += [token[0] for token, role in zip(tokens, roles, strict=True) if role in "CABPOXUEWDT"]
    places = [at for at, role in enumerate(written) if role in "St"]
    live = tuple(number for number, at in enumerate(places) if roles[at] in "St")
    return _Meaning(frozenset(signs), live, tuple(words))


def _role(token: re.Match[str]) -> str:
    if token.lastindex:
        return phrases.PHRASES[token.lastindex - 1][0]
    word = token[0].removesuffix("'s")
    if word in ("y", "n") and token.string.endswith(f": {word}") and token.end() == len(token.string):
        return "Y" if word == "y" else "o"
    if word == "-" and not re.search(r"[\w§#]", token.string[token.end() :]) and " | " not in token.string:
        return "!"  # it stands for "no", or for nothing
    return _SIGNS.get(word) or phrases.WORDS.get(word) or _unlisted(word)


@functools.lru_cache(50_000)
def _unlisted(word: str) -> str:
    """Return the role of another form of a harmless word, or of a mistyped word, or else `!`."""
    stems = (
        word.removesuffix(ending) + last
        for ending in ("s", "ed", "ing", "ly")
        if word.endswith(ending)
        for last in ("", "e")
    )
    if any(len(stem) > 3 and phrases.WORDS.get(stem) == "w" for stem in stems):
        return "w"
    return phrases.WORDS.get(_spelt(word), "!")


def _spelt(word: str) -> str:
    """Return the word that was meant, if one slip of the finger turns an often mistyped word into this one."""
    for meant in _OFTEN_MISTYPED:
        if len(word) > 4 and word[0] == meant[0] and word != meant:
            at = next((at for at, pair in enumerate(zip(word, meant, strict=False)) if pair[0] != pair[1]), len(word))
            is_swapped = word[at : at + 2] == meant[at : at + 2][::-1] and word[at + 2 :] == meant[at + 2 :]
            tails = (word[at + 1 :], meant[at + 1 :]), (word[at:], meant[at + 1 :]), (word[at + 1 :], meant[at:])
            if is_swapped or (len(meant) > 5 and any(ours == theirs for ours, theirs in tails)):
                return meant
    return word


def _without_history(roles: str, signs: set[Sign]) -> str:
    """Blank out what is said of earlier biopsies: a bracket, or else all from a word such as "previous" onwards."""

    def blanked(match: re.Match[str]) -> str:
        if match[0][0] == "H":
            if re.search("[CS]", match[0]):
                signs.add(Sign.LOOKS_BACK)
            elif re.search("[CS]", roles):  # "carcinoma was found previously"
                signs.add(Sign.UNKNOWN)
        return "w" * len(match[0])

    return _HISTORY.sub(blanked, roles)


def _denied(match: re.Match[str]) -> str:
    """Return what takes a denial's place: `~` if it denies cancer, and `_` or `=` if it leaves that open."""
    said = match[0]
    if "C" in said or ("V" in said and "0" in said and not re.search(_NO_CANCER, said)):
        mark = "~"
    elif re.fullmatch(r"[No][qs]*G+[w]?|G[qsw]*:?q*[no]", said):
        mark = "E"
    elif "K" in said:  # glands without basal cells are malignant
        mark = "F"
    else:
        mark = "=" if said[0] in "APb" else "_"
    return mark * len(said)


def _doubted(match: re.Match[str]) -> str:
    """Return what takes a doubt's place. Doubt about a cancer is atypia, and doubt about a detail changes nothing."""
    return {"F": "F", "b": "b"}.get(match[0][-1], "A") + "w" * (len(match[0]) - 1)


def _signs_in(roles: str, text: str) -> set[Sign]:
    if "L" in roles:  # that another core has no glands says nothing of this one
        roles = roles.replace("E", "_")
    signs = {_SIGN_OF[role] for role in set(roles) if role in _SIGN_OF}
    if re.search("[B~]", roles):
        is_beside = "~" not in roles and re.search(r"[CSF].*[/&w][qsw]*B|B[^CS]*[/&][^B]*[CSF]", roles)
        signs.add(Sign.MILD if is_beside or "L" in roles else Sign.BENIGN)
    elif "b" in roles and ("G" in roles or phrases.BENIGN_DIAGNOSES.search(text)) and ":" not in roles:
        signs.add(Sign.MILD)
    if "V" in roles and not re.search("[~_=bKP]", roles):
        signs |= {Sign.FEATURE, Sign.ALARM}
    if signs & {Sign.OTHER_ORGAN, Sign.RESECTION}:
        signs.add(Sign.UNFIT)
    if re.search("[CASFOt]", roles):
        signs.add(Sign.ALARM)
    return signs


def names_a_finding(text: str) -> bool:
    """Return whether some words hold a finding or the key of one, and so are more than the name of a specimen."""
    return _names_a_finding(_DIGITS.sub("#", text[:LONGEST_CLAUSE]))


@functools.lru_cache(50_000)
def _names_a_finding(masked: str) -> bool:
    text = plain(masked)
    return bool(phrases.ALARM.search(text)) or any(_role(token) in "CABPbFVkT" for token in _TOKEN.finditer(text))
