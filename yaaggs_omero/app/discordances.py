"""What `discordances` does: list where the model and the signed-out diagnosis disagree. It changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yaaggs_omero.app.cases import CURES
from yaaggs_omero.app.config import Config
from yaaggs_omero.app.diagnoses import read_diagnoses
from yaaggs_omero.app.opening import server_for
from yaaggs_omero.app.records import reading, require_record
from yaaggs_omero.cases.discordances import Discordance, discordances_of, score_of, suspicious_in
from yaaggs_omero.cases.slides import Received
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.plurals import counted
from yaaggs_omero.results import notice_for


@dataclass(frozen=True)
class SecondRead:
    discordances: list[Discordance]  # the gravest first
    suspicious: list[tuple[str, Received]]  # in the cases that were signed out as benign, the highest score first
    cases: int
    signed_out: int
    incomplete: list[str]  # the signed-out cases of which we have no whole answer
    stuck: Counter[str]  # the cases that will not be signed out as things are, by reason
    problems: list[str]  # why some diagnoses could not be read
    notice: str


def second_read(config: Config, with_settled: bool) -> SecondRead:
    require_record(config)
    with server_for(config.omero if config.watches_omero else None) as server, reading(config) as books:
        problems = [f"The diagnoses in {file} could not be read. {why}" for file, why in books.tables.unread.items()]
        try:
            read_diagnoses(config, server, books.record)
        except YaaggsError as error:
            problems.append(f"The diagnoses in OMERO or QuPath could not be read. {error}")
        cases = list(books.record.cases(books.rules))
    found = [one for case in cases for one in discordances_of(case) if with_settled or not one.settled]
    suspicious = [(case.name, slide) for case in cases for slide in suspicious_in(case)]
    signed_out = [case for case in cases if case.is_signed_out]
    return SecondRead(
        sorted(found, key=lambda one: one.order),
        sorted(suspicious, key=lambda one: -score_of(one[1])),
        len(cases),
        len(signed_out),
        [case.name for case in signed_out if not case.complete],
        Counter(reason for case in cases if not case.is_signed_out for reason in case.stuck),
        problems,
        notice_for(any(slide.result.demonstration for case in cases for slide in case.slides if slide.result)),
    )


def as_json(found: SecondRead) -> list[dict[str, Any]]:
    return [
        {
            "case": one.case,
            "part": one.part,
            "kind": one.kind.value,
            "reported": one.reported,
            "predicted": one.predicted,
            "level": one.level,
            "reported_words": one.diagnosis.words,
            "message": one.sentence,
            "slide": one.look_at.slide,
            "model": (result := one.look_at.standing) and result.model,
            "settled": one.settled,
            "notice": found.notice,
        }
        for one in found.discordances
    ]


def suspicious_as_json(found: SecondRead) -> list[dict[str, Any]]:
    return [
        {
            "case": case,
            "part": one.part,
            "slide": one.slide,
            "cancer_probability": score_of(one),
            "notice": found.notice,
        }
        for case, one in found.suspicious
    ]


def as_lines(found: SecondRead) -> Iterator[str]:
    for one in found.discordances:
        yield f"{one.case}: {one.sentence}" + ("" if one.settled else f" Look at {one.look_at.name}.")
    still_open = counted(sum(not one.settled for one in found.discordances), "open discordance")
    yield f"{still_open}. Signed out: {found.signed_out:,} of {counted(found.cases, 'case')}."
    if found.incomplete:
        names = ", ".join(found.incomplete[:20]) + ", ..." * (len(found.incomplete) > 20)
        yield f"The second read of {counted(len(found.incomplete), 'signed-out case')} is incomplete: {names}."
        yield "To see what a case still waits for, run `yaaggs-omero cases CASE`."
    yield from (f"Waiting: {counted(count, 'case')}, because {CURES[reason]}." for reason, count in found.stuck.items())
    if found.suspicious:
        yield from suspicious_as_lines(found)
    else:
        yield found.notice


def suspicious_as_lines(found: SecondRead) -> Iterator[str]:
    yield f"{counted(len(found.suspicious), 'suspicious slide')} in cases signed out as benign, highest score first."
    yield from (f"  {case}: {slide.name}" for case, slide in found.suspicious)
    yield found.notice
