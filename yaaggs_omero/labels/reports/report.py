"""Read a whole report into a diagnosis for each part, taking its summary, comments and addenda into account."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from yaaggs_omero.labels.readings import BENIGN, CANCER, Problem, ambiguous, together
from yaaggs_omero.labels.reports import phrases
from yaaggs_omero.labels.reports.diagnosis import Diagnosis, DiagnosisReader
from yaaggs_omero.labels.reports.layout import Layout, Passage, parts_named_in
from yaaggs_omero.labels.settings import LabelSettings

LONGEST_REPORT = 50_000  # characters; a long synoptic report of 26 parts has about 15,000
WHOLE_CASE = ""  # stands for the part, in a report that names none

Diagnoses = dict[str, Diagnosis]

_SENTENCE_END = re.compile(r"(?<=[.;]) ")
_REVISES = re.compile(
    r"\b(?:revis|amend|correct|transpos|switch|swap|upgrad|downgrad|reclassif|error|mislabel|chang|should)",
    re.IGNORECASE,
)
_CORRECTED = re.compile(r"\b(?:amend|correct|revis)(?:ed|ment|ion)", re.IGNORECASE)
_CHANGES_NOTHING = re.compile(r"\b(?:no changes?|(?:not|n't) (?:been )?(?:chang|alter)\w*)", re.IGNORECASE)
_REPLACED_SCORE = re.compile(r"\bfrom [^.]{0,60}?\d ?\+ ?\d[^.]{0,40}? to\b", re.IGNORECASE)
_NOT_FINAL = re.compile(rf"\b{phrases.NOT_FINAL}\b", re.IGNORECASE)
_COMPARISON = re.compile(
    r"\b(?:compare with|see) (?:part|specimen) \w+|\b(?:blocks?|slides?) \w+|\b[a-z]\d\b", re.IGNORECASE
)


class ReportReader:
    def __init__(self, settings: LabelSettings | None = None) -> None:
        settings = settings or LabelSettings()
        self.read_part = DiagnosisReader(settings.words, settings.harmless_phrases).read
        self._layout = Layout(settings.headings)

    def read(self, report: str) -> Diagnoses:
        passages = [one for one in self._layout.passages(report) if one.section not in ("history", "gross")]
        passages = [one for one in passages if one.parts or re.search(r"\w", one.text)]
        signed = [one for one in passages if one.section not in ("comment", "addendum")]
        is_only_amended = not any(one.parts for one in signed) and any(one.parts for one in passages)
        if not any(one.parts for one in signed) and not is_only_amended:
            signed = [one._replace(parts=(WHOLE_CASE,)) for one in signed]
        found = self._of_each_part([one for one in signed if one.parts])
        addenda = [one for one in passages if one.section == "addendum"]
        for parts, sentences in self._by_named_parts([one for one in addenda if not one.parts], found):
            self._amend_in_prose(found, parts, sentences)
        for part, later in self._of_each_part([one for one in addenda if one.parts]).items():
            found[part] = _amended(found.get(part), later, is_corrected=bool(_CORRECTED.search(report)))
        self._heed_comments(found, [one for one in passages if one.section == "comment"])
        if not any(one.is_alarming for one in found.values()):
            for remark in (self.read_part(one.text) for one in signed if not one.parts):
                if remark.is_alarming:
                    _doubt(found, list(found), "the case as a whole is not called benign", remark.words)
        return found

    def _of_each_part(self, passages: Sequence[Passage]) -> Diagnoses:
        texts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for passage in passages:
            for part in passage.parts:
                texts[part][passage.section].append(passage.text)
        return {part: self._of_part(part, sections) for part, sections in texts.items()}

    def _of_part(self, part: str, sections: dict[str, list[str]]) -> Diagnosis:
        whole = " ".join(text for texts in sections.values() for text in texts)
        said = {section: self.read_part(" ".join(texts)) for section, texts in sections.items()}
        described = said.get("microscopy")
        # Beside a diagnosis, the free prose of the description counts only if it contradicts that.
        is_concluded = any(one.reading.groups for section, one in said.items() if section != "microscopy")
        if described and is_concluded and described.reading.unknown and not described.is_alarming:
            del said["microscopy"]
        words = "; ".join(dict.fromkeys(one.words for one in said.values() if one.words))
        reading = together(one.reading for one in said.values())
        if part != WHOLE_CASE and reading.groups and parts_named_in(_COMPARISON.sub("", whole)) - {part}:
            reading = ambiguous("its text also speaks of another part")
        return Diagnosis(reading, words, any(one.is_alarming for one in said.values()))

    def _by_named_parts(self, passages: Sequence[Passage], found: Diagnoses) -> Iterator[tuple[set[str], list[str]]]:
        """Yield runs of sentences, each with the parts that were last named."""
        for passage in passages:
            parts, sentences = set(passage.parts), list[str]()
            for sentence in _SENTENCE_END.split(passage.text):
                if (named := parts_named_in(sentence) & found.keys()) and named != parts:
                    yield parts, sentences
                    parts, sentences = named, []
                sentences.append(sentence)
            yield parts, sentences

    def _amend_in_prose(self, found: Diagnoses, parts: set[str], sentences: Sequence[str]) -> None:
        text = " ".join(sentences)
        said, revises = self.read_part(_REPLACED_SCORE.sub(" ", text)), _REVISES.search(_CHANGES_NOTHING.sub("", text))
        if len(parts) == 1 and sentences:
            (part,) = parts
            last = self.read_part(sentences[-1])
            clears = last.reading == BENIGN and not said.is_alarming and not found[part].reading.is_cancer
            if clears or (said.reading.is_cancer and said.reading.grade_group):
                found[part] = last if clears else said
                return
        grades = [one.reading.groups for one in found.values() if one.reading.is_cancer]
        regrades = said.reading.is_cancer and not any(said.reading.groups >= groups for groups in grades)
        for part in parts or list(found):
            is_cancer = found[part].reading.is_cancer
            is_denied = is_cancer and bool(parts) and re.search(r"benign|\bno\b|\bnot\b", text, re.IGNORECASE)
            if revises or regrades or is_denied or (said.is_alarming and not is_cancer):
                found[part] = Diagnosis(ambiguous("an addendum may change it"), said.words, is_alarming=True)

    def _heed_comments(self, found: Diagnoses, comments: Sequence[Passage]) -> None:
        for comment in comments:
            for sentence in _SENTENCE_END.split(comment.text):
                named = (parts_named_in(sentence) | set(comment.parts)) & found.keys()
                if waiting := _NOT_FINAL.search(sentence):
                    unsure = [part for part, one in found.items() if one.reading.problem]
                    _doubt(found, named or unsure or list(found), "the report is not final", waiting[0])
                elif named and (said := self.read_part(sentence)).is_alarming:
                    _doubt(found, named, "a comment casts doubt on it", said.words)


def of_whole_case(found: Diagnoses) -> Diagnosis:
    """Return the case's label, which is that of its worst part. It is benign only if every part is."""
    parts = list(found.values())
    cancers = [one for one in parts if one.reading.is_cancer]
    unsure = [one for one in parts if one.reading.problem]
    if not cancers:
        return next(iter(unsure or parts), Diagnosis(ambiguous("the report has no diagnosis")))
    worst = max(cancers, key=lambda one: (max(one.reading.groups), len(one.reading.groups)))
    may_hide_worse = any(one.reading.problem != Problem.NEITHER_CLASS for one in unsure)
    return Diagnosis(CANCER, worst.words, is_alarming=True) if may_hide_worse else worst


def _amended(earlier: Diagnosis | None, later: Diagnosis, is_corrected: bool) -> Diagnosis:
    """Return a part's diagnosis after an addendum to it.

    An addendum that only reports a further test changes nothing. A benign one after a cancer may be about deeper
    levels, so it makes the part ambiguous, unless the report says that it was corrected.
    """
    if earlier and earlier.reading.is_cancer and later.reading == BENIGN and not is_corrected:
        return Diagnosis(ambiguous("an addendum may change it"), later.words, is_alarming=True)
    if earlier is None or later.reading.grade_group is not None:
        return later
    if earlier.reading.is_cancer and (later.reading.is_cancer or not later.words):
        return earlier
    return later if later.is_alarming or earlier.reading.is_cancer else earlier


def _doubt(found: Diagnoses, parts: Collection[str], why: str, words: str) -> None:
    """Make those of these parts ambiguous that are benign."""
    for part in parts:
        if found[part].reading == BENIGN:
            found[part] = Diagnosis(ambiguous(why), words)
