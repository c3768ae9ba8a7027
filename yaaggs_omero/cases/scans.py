"""What a scan's facts add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from yaaggs_omero.cases import facts
from yaaggs_omero.labels.verdicts import Verdict
from yaaggs_omero.references import OmeroImage, Scan, parse_reference
from yaaggs_omero.results import Answer, Summary

_UNDESCRIBED, _UNFILED, _NOWHERE = facts.Described(), facts.Filed(), facts.Stored()


@dataclass
class ScanState:
    """One scan, which is known by its bytes or its OMERO id wherever it lies. Only `scan_state` changes it."""

    seen: facts.Seen
    date: float = 0  # of its file or import. Touching or moving the file does not change it
    found: float = 0  # when we first saw this version
    places: list[facts.Seen] = field(default_factory=list)  # everywhere that it has been, the present place last
    gone: facts.Gone | None = None
    described: facts.Described = _UNDESCRIBED
    assigned: str | None = None
    filed: facts.Filed = _UNFILED
    request: facts.Requested | None = None  # that has not been answered yet
    is_stalled: bool = False
    results: list[facts.Graded] = field(default_factory=list)  # since any retraction, the oldest first
    result: Summary | None = None  # the one in its folder
    spots: tuple[float, ...] = ()
    stored: facts.Stored = _NOWHERE
    lost: facts.Lost | None = None
    model: str | None = None  # None until it has had a result
    hidden_from: int | None = None  # the first of `results` that people may not see
    shown: float | None = None  # when people could first see a grade for it
    is_elsewhere: bool = False
    is_retracted: bool = False
    published: dict[str, facts.Published] = field(default_factory=dict)  # by destination
    revision: int = 0  # counts the changes after which every destination is owed the result again
    judged: dict[str, facts.Judged] = field(default_factory=dict)  # by the file's name, in the order of arrival
    diagnosed: list[facts.Diagnosed] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.seen.scan

    @property
    def scan(self) -> Scan:
        seen = self.seen
        return Scan(parse_reference(seen.slide), seen.name, seen.version, seen.group_id, seen.arrived, seen.requested)

    @property
    def versions(self) -> set[tuple[str, str]]:
        """Each place and version under which a result or a verdict may know it."""
        return {(seen.slide, seen.version) for seen in self.places}

    @property
    def alias(self) -> str:
        """What the log calls the slide, since its name may identify a patient."""
        slide = self.scan.reference
        return f"Image:{slide.image_id}" if isinstance(slide, OmeroImage) else f"Slide {self.number}"

    @property
    def case_key(self) -> str:
        return facts.key_of_case(self.filed.case) or f"slide {self.seen.slide}"

    @property
    def source(self) -> str | None:
        return None if self.gone else self.seen.source

    @property
    def is_overwritten(self) -> bool:
        return bool(self.gone and self.gone.replaced_by)

    @property
    def is_wanted(self) -> bool:
        """Whether the scan is one to grade."""
        return not self.seen.passed_over and (self.described.in_scope or bool(self.seen.requested))

    @property
    def counts(self) -> bool:
        """Whether it is one of its case's slides. A grade or a verdict keeps it so, even out of scope."""
        return self.is_wanted or bool(self.judged) or any(one.result.status == "graded" for one in self.results)

    @property
    def state(self) -> str:
        """One of waiting, graded, not_graded, retracted, elsewhere, and overwritten."""
        if self.is_retracted or self.is_elsewhere:
            return "retracted" if self.is_retracted else "elsewhere"
        if self.is_overwritten:
            return "overwritten"
        if self.result is None or self.request or (self.lost and self.lost.is_to_be_remade):
            return "waiting"
        is_current = (self.result.slide, self.result.scan_version) == (self.seen.slide, self.seen.version)
        return self.result.status if is_current else "waiting"

    @property
    def is_queued(self) -> bool:
        return self.state == "waiting" and self.is_wanted and self.source is not None

    @property
    def is_hidden(self) -> bool:
        return self.hidden_from is not None

    @property
    def is_lost(self) -> bool:
        return not self.is_overwritten and bool(self.lost or (self.result and not self.stored.folder))

    @property
    def is_publishable(self) -> bool:
        has_a_result = self.result and self.state == self.result.status and self.result.reason != "no_permission"
        return bool(has_a_result and self.source and not self.is_hidden and not self.is_lost)

    @property
    def has_cancer_on_file(self) -> bool:
        return bool(self.result and self.result.answer == Answer.CANCER and not self.is_lost)

    @property
    def verdicts(self) -> list[Verdict]:
        """Each reviewer's verdict that reached us last, whatever that reviewer's clock said."""
        last = {one.verdict.reviewer.casefold(): one.verdict for one in self.judged.values() if one.verdict}
        return [last[reviewer] for reviewer in sorted(last)]

    @property
    def filing(self) -> dict[str, object]:
        """The group, patient, case and part that the scan's stored result should name."""
        filed = self.filed
        names = {"case_id": filed.patient or filed.accession, "accession": filed.accession, "part": filed.part}
        return {"omero_group": self.seen.group_id} | {key: value or None for key, value in names.items()}

    def _apply(self, fact: facts.Fact) -> None:
        match fact:
            case facts.Seen():
                self._see(fact)
            case facts.Gone():
                self.gone = fact
            case facts.Described():
                self.described = fact
            case facts.Assigned():
                self.assigned = fact.case
            case facts.Filed():
                self.filed = fact
            case facts.Requested(only_to_publish=True):
                self.published = {name: one for name, one in self.published.items() if not one.refusal}
            case facts.Requested():
                self.request, self.is_retracted, self.is_elsewhere, self.is_stalled = fact, False, False, False
            case facts.Stalled():
                self.is_stalled = True
            case facts.Graded():
                self._grade(fact)
            case facts.Stored():
                self._store(fact)
            case facts.Lost():
                self.lost = fact
            case facts.Shown():
                self._show(fact.time)
            case facts.Elsewhere():
                self.is_elsewhere, self.model, self.shown = True, fact.model, self.date
            case facts.Published():
                self.published[fact.destination] = fact
            case facts.Retracted():
                self.results, self.result, self.lost, self.request, self.hidden_from = [], None, None, None, None
                self.is_retracted, self.is_elsewhere, self.model = True, False, self.model or fact.model
            case facts.Judged(is_removed=True):
                self.judged.pop(Path(fact.file).name, None)
            case facts.Judged():
                self.judged[Path(fact.file).name] = fact
                if fact.verdict and not fact.is_published and not self.is_retracted:
                    self._owe_again()
            case facts.Diagnosed():
                self.diagnosed.append(fact)

    def _see(self, seen: facts.Seen) -> None:
        before = self.places[-1] if self.places else None
        is_first_listing = bool(before and seen.source and not before.source and not self.gone)
        if not before or (before.slide, before.version) != (seen.slide, seen.version):
            self.found = seen.time
        if not (self.model and self.date):  # until then, the file may be growing
            self.date = min(seen.arrived or seen.time, seen.time)
        if before and seen.group_id != before.group_id and not self.is_retracted:
            self._owe_again()  # a move to another group loses our tags
        is_answered = is_first_listing and self.result and self.result.created.timestamp() >= seen.requested
        if seen.requested > (before.requested if before else 0) and not is_answered:
            self._apply(facts.Requested(by_a_person=True))
        elif is_first_listing and self.state == "not_graded":
            self._apply(facts.Requested())
        self.seen, self.gone, self.places = seen, None, [*self.places, seen]

    def _grade(self, graded: facts.Graded) -> None:
        self.results.append(graded)
        self.request = self.request if graded.is_found else None
        self.is_retracted = self.is_elsewhere = self.is_stalled = False
        if graded.is_set_aside:
            return
        self.model = graded.result.model
        self._store(graded)
        self._owe_again()
        if not graded.is_hidden:
            self._show(graded.time)
        elif self.hidden_from is None:
            self.hidden_from = len(self.results) - 1

    def _store(self, stored: facts.Stored) -> None:
        self.stored, self.lost = stored, None
        if self.is_retracted:
            self.published = self.published if stored.folder else {}  # the folder goes last in a retraction
        elif stored.result:
            is_restated = self.result and self.result.is_misworded and not stored.result.is_misworded
            if is_restated or (self.result and self.result.slide != stored.result.slide):
                self._owe_again()
            self.result, self.spots = stored.result, stored.spots

    def _show(self, time: float) -> None:
        if any(one.result.status == "graded" for one in self.results):
            self.shown = self.shown or time
        self.hidden_from = None
        self._owe_again()

    def _owe_again(self) -> None:
        """Make the result due at every destination. Each is still known to hold something of ours."""
        self.published = {name: one.model_copy(update={"place": ""}) for name, one in self.published.items()}
        self.revision += 1


def scan_state(told: Iterable[facts.Fact]) -> ScanState | None:
    """Return what a scan's facts add up to, or None if none says where it was."""
    state = None
    for fact in told:
        state = state or (ScanState(fact) if isinstance(fact, facts.Seen) else None)
        if state:
            state._apply(fact)
    return state
