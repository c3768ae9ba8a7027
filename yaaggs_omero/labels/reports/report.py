"""Read a whole report into a diagnosis for each part."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from yaaggs_omero.labels.facts import WHOLE_CASE
from yaaggs_omero.labels.readings import BENIGN, UNLABELLED, Problem, ambiguous, together
from yaaggs_omero.labels.reports.clauses import Answer, Clause, ClauseReader, Sign
from yaaggs_omero.labels.reports.diagnosis import (
    NOT_FINAL,
    NOT_UNDERSTOOD,
    Diagnoses,
    Diagnosis,
    diagnosis_of,
    signs_of,
)
from yaaggs_omero.labels.reports.layout import IGNORED, Passage, layouts, unlabelled
from yaaggs_omero.labels.reports.remarks import amend, contradicts, heed_other_parts, heed_remark, heed_specimen
from yaaggs_omero.labels.reports.text import Heading, Item, Label, Sentence, TextCutter
from yaaggs_omero.labels.settings import LabelSettings

LONGEST_REPORT = 50_000  # characters; a long synoptic report of 26 parts has about 15,000
MOST_CLAUSES = 2000  # and about 600


_FINDINGS = frozenset({Sign.CANCER, Sign.BENIGN, Sign.MILD, Sign.ATYPICAL, Sign.ALARM, Sign.LESION})
_CORRECTED = re.compile(r"\b(?:amend|correct|revis)(?:ed|ment|ion)", re.IGNORECASE)
_OF_THE_CASE = re.compile(r"\b(?:case|all (?:specimens|parts|sites|biopsies))\b")
_OF_THE_PART = re.compile(r"\bthis (?:specimen|part|site|core)|aggregate")
_SIDE = re.compile(r"\b(?:left|right)\b")


class Block(NamedTuple):
    """A piece of a report, with the section and the part that its table gives it, if any."""

    text: str
    section: str = ""
    part: str = ""


class ReportReader:
    def __init__(self, settings: LabelSettings | None = None, answers: Mapping[str, Answer] | None = None) -> None:
        settings = settings or LabelSettings()
        own = dict.fromkeys(settings.harmless_phrases, "the") | settings.words  # "the" may even stand within a denial
        self._clause = ClauseReader(own, answers or {}).read
        self._cutter = TextCutter(settings.headings)
        self.section_named = self._cutter.section_named

    def read_part(self, text: str) -> Diagnosis:
        """Return the diagnosis in a text about one specimen, whatever headings it has."""
        return diagnosis_of(self._clauses([item for item in self._cutter.items(text) if isinstance(item, Sentence)]))

    def read(self, blocks: Sequence[Block]) -> list[Diagnoses]:
        """Return the diagnoses under each layout that the report could have, the likeliest first."""
        items = list(self._items(blocks))
        if len(items) > MOST_CLAUSES:
            return [{WHOLE_CASE: Diagnosis(ambiguous(f"it has over {MOST_CLAUSES:,} clauses"))}]
        is_corrected = any(_CORRECTED.search(f"{block.section} {block.text}") for block in blocks)
        sound = [one for one in layouts(items, self._has_finding) if self._has_parts(items, one)]
        return [self._diagnoses(passages, is_corrected) for passages in sound or [unlabelled(items)]]

    def _items(self, blocks: Sequence[Block]) -> Iterator[Item]:
        section: str | None = ""
        for block in blocks:
            if block.section != section:
                yield Heading(self.section_named(block.section) if block.section else "diagnosis")
            items = list(self._cutter.items(block.text))
            section = None if any(isinstance(item, Heading) for item in items) else block.section
            own = {item.names.upper() for item in items if isinstance(item, Label)}
            if not block.part or (
                block.part in own and sum(one.is_sure for one in items if isinstance(one, Label)) > 1
            ):
                yield from items  # a part's row may hold the whole report again
                continue
            yield (label := Label(block.part, is_given=True))
            for item in items:
                yield item
                if isinstance(item, Heading):
                    yield label

    def _has_finding(self, text: str) -> bool:
        return bool(self._clause(text).signs & _FINDINGS)

    def _finds_cancer(self, text: str) -> bool:
        return "gleason" in text.lower() or Sign.CANCER in self._clause(text).signs

    def _clauses(self, sentences: Sequence[Sentence]) -> list[Clause]:
        return [self._clause(sentence.text) for sentence in sentences]

    def _has_parts(self, items: Sequence[Item], passages: Sequence[Passage]) -> bool:
        is_labelled = any(one.parts and one.section not in (*IGNORED, "comment") for one in passages)
        return is_labelled and not self._only_lists_findings(items, passages)

    def _only_lists_findings(self, items: Sequence[Item], passages: Sequence[Passage]) -> bool:
        """Return whether the labels count one specimen's findings, as in "1. Carcinoma. 2. Perineural invasion"."""
        if any(isinstance(item, Label) and (item.is_sure or item.is_given or item.word) for item in items):
            return False
        counted = [one for one in passages if one.section not in (*IGNORED, "comment", "addendum")]
        if any(sentence.is_site for one in counted if one.parts for sentence in one.sentences):
            return False
        details = (self._clauses(one.sentences[:1]) for one in counted if one.parts and len(one.sentences) == 1)
        is_headed = counted and not counted[0].parts and counted[0].sentences[-1].is_site
        return bool(is_headed) or any(
            Sign.FEATURE in (signs := signs_of(one)) and Sign.CANCER not in signs for one in details
        )

    def _diagnoses(self, passages: list[Passage], is_corrected: bool) -> Diagnoses:
        passages = _with_known_sections(passages)
        signed = [one for one in passages if one.section in ("diagnosis", "microscopy", "summary")]
        addenda = [one for one in passages if one.section == "addendum"]
        remarks = [one for one in passages if one.section in ("comment", None)]
        if any(one.parts for one in (*signed, *addenda)):
            remarks += [one for one in signed if not one.parts]
            signed = [one for one in signed if one.parts]
            remarks += self._cut_off_summary(signed)
            found = self._of_each_part(signed)
        else:
            found = self._of_each_part([replace(one, parts=(WHOLE_CASE,)) for one in signed])
        for passage in sorted(addenda, key=lambda one: bool(one.parts)):
            amend(found, passage, self._clauses(passage.sentences), is_corrected)
        heed_other_parts(found)
        grosses = [one for one in passages if one.section == "gross" and one.sentences]
        # A cancer or a score has no place in a gross description, so another section may have begun there.
        strays = [one for gross in grosses for one in gross.sentences if self._finds_cancer(one.text)]
        for passage in (*remarks, Passage("comment", (), strays)):
            heed_remark(found, passage, self._clauses(passage.sentences))
        for passage in grosses:
            found |= {part: Diagnosis(UNLABELLED) for part in passage.parts if part not in found}  # not yet reported
            heed_specimen(found, passage, self._clause(passage.sentences[0].text))
        return found

    def _cut_off_summary(self, signed: list[Passage]) -> list[Passage]:
        """Take from the last part what is said of the whole case after it with no heading, and return that."""
        if len(signed) < 2 or Sign.ALARM not in signs_of(self._clauses(signed[-1].sentences[1:])):
            return []
        last, others = signed[-1], [self._clauses(one.sentences) for one in signed[:-1]]
        clauses = self._clauses(last.sentences)
        befores = accumulate((one.signs for one in clauses), frozenset.union, initial=frozenset[Sign]())
        for at, (sentence, clause, before) in enumerate(zip(last.sentences, clauses, befores, strict=False)):
            if not before & (_FINDINGS | {Sign.UNFIT}) or _OF_THE_PART.search(clause.wording):
                continue
            is_overall = Sign.OVERALL in clause.signs and not any(Sign.OVERALL in signs_of(one) for one in others)
            is_only_cancer = Sign.CANCER in before and not any(Sign.CANCER in signs_of(one) for one in others)
            if clause.scores and (_OF_THE_CASE.search(clause.wording) or (is_overall and not is_only_cancer)):
                signed[-1] = replace(last, sentences=last.sentences[:at])
                return [Passage("summary", (), last.sentences[at:])]
            is_apart = sentence.starts_paragraph and not any(
                one.starts_paragraph for part in signed[:-1] for one in part.sentences[1:]
            )
            is_stray = (
                Sign.UNKNOWN in clause.signs
                and Sign.ALARM not in before
                and (sentence.starts_line or ":" in sentence.text)
            )
            if (is_apart or is_stray) and Sign.ALARM in signs_of(clauses[at:]) and not is_only_cancer:
                return [Passage(None if is_stray else "summary", (), last.sentences[at:])]
            grades = {score.reading for one in others for said in one for score in said.scores}
            is_echo = (
                any(Sign.CANCER in signs_of(one) for one in others) and {one.reading for one in clause.scores} <= grades
            )
            if Sign.CANCER in clause.signs and not before & {Sign.CANCER, Sign.ATYPICAL} and is_echo:
                signed[-1] = replace(last, sentences=last.sentences[:at])  # it may be the part's, or only a summary
                return [Passage("comment", last.parts, last.sentences[at:])]
        return []

    def _of_each_part(self, passages: Sequence[Passage]) -> Diagnoses:
        texts: dict[str, dict[str | None, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
        for passage in passages:
            for part in passage.parts:
                texts[part][passage.section] += passage.sentences
        return {part: self._of_part(part, sections) for part, sections in texts.items()}

    def _of_part(self, part: str, sections: Mapping[str | None, Sequence[Sentence]]) -> Diagnosis:
        read = self._of_unnamed_parts if part == WHOLE_CASE else self._of_one_specimen
        said = {section: read(sentences) for section, sentences in sections.items()}
        if len(said) == 1:
            return next(iter(said.values()))
        concluded = together(one.reading for section, one in said.items() if section != "microscopy")
        described = said.get("microscopy")
        # Beside a diagnosis, the free prose of the description counts only if it may contradict that.
        is_prose = described and concluded.groups and described.reading == NOT_UNDERSTOOD
        if described and is_prose and not any(contradicts(one, Diagnosis(concluded)) for one in described.clauses):
            del said["microscopy"]
        reading = together(one.reading for one in said.values())
        is_stated = reading.is_stated or (reading == UNLABELLED and any(one.is_stated for one in said.values()))
        return Diagnosis(reading, tuple(clause for one in said.values() for clause in one.clauses), is_stated)

    def _of_one_specimen(self, sentences: Sequence[Sentence]) -> Diagnosis:
        """Return a part's diagnosis. If its text seems to go on to another specimen, their cancers must agree."""
        whole = diagnosis_of(self._clauses(sentences))
        if whole.reading.groups and any((starts := [one.is_site or one.starts_paragraph for one in sentences])[1:]):
            first, *others = self._pieces(sentences, starts)
            if others and any(signs_of(piece) & {Sign.CANCER, Sign.BENIGN} for piece in others):
                own = diagnosis_of(first).reading
                if own.is_cancer != whole.reading.is_cancer or (own.grade_group and own != whole.reading):
                    return whole.doubted(ambiguous("its text may run on into that of another part"))
        return whole

    def _of_unnamed_parts(self, sentences: Sequence[Sentence]) -> Diagnosis:
        """Return the diagnosis of a report that labels no parts, which is that of the worst site that it names."""
        clauses = self._clauses(sentences)
        whole = diagnosis_of(clauses)
        starts = [
            one.is_site or bool(_SIDE.search(clause.wording)) for one, clause in zip(sentences, clauses, strict=True)
        ]
        sites = [diagnosis_of(piece).reading for piece in self._pieces(sentences, starts)]
        is_unfit = Sign.UNFIT in signs_of(clauses[:1]) or Sign.RESECTION in whole.signs
        if len(sites) < 2 or whole.reading in (NOT_UNDERSTOOD, NOT_FINAL) or is_unfit:
            return whole
        if not (cancers := [one for one in sites if one.is_cancer]):
            return whole if set(sites) == {BENIGN} else whole.doubted(ambiguous("a site has no finding"))
        if Sign.OVERALL in whole.signs:
            graded = [one for one in clauses if Sign.OVERALL in one.signs and one.scores]
            cancers = [diagnosis_of(graded).reading] if graded else cancers
        if spoilt := [one for one in sites if one.problem not in (None, Problem.NEITHER_CLASS, Problem.UNLABELLED)]:
            return Diagnosis(spoilt[0], whole.clauses, spoilt[0].is_stated)
        if whole.reading.grade_group and not any(one.is_site for one in sentences[1:]):
            return whole  # its prose speaks of one cancer several times
        worst = max(cancers, key=lambda one: (max(one.groups, default=math.inf), len(one.groups)))
        return Diagnosis(worst, whole.clauses, is_stated=True)

    def _pieces(self, sentences: Sequence[Sentence], starts: Sequence[bool]) -> list[list[Clause]]:
        """Cut clauses into runs. A new run starts only once the last has a finding."""
        pieces: list[list[Clause]] = [[]]
        for clause, is_start in zip(self._clauses(sentences), starts, strict=True):
            if is_start and signs_of(pieces[-1]) & (_FINDINGS | {Sign.UNFIT, Sign.OTHER_TISSUE}):
                pieces.append([])
            pieces[-1].append(clause)
        return pieces


def _with_known_sections(passages: list[Passage]) -> list[Passage]:
    """Take an export's section of unknown name for the diagnosis, if no other section can be that."""
    if any(one.section in ("diagnosis", "summary") for one in passages):
        return passages
    unknown = [one for one in passages if one.section is None]
    return [
        replace(one, section="diagnosis") if one.section is None and (one.parts or len(unknown) == 1) else one
        for one in passages
    ]
