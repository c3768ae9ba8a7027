"""What people have said about scans in OMERO: in key-values, in tags, and in attached tables."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from yaaggs_omero.errors import UnavailableError, YaaggsError
from yaaggs_omero.labels.lab_tables import Rows, sorted_rows
from yaaggs_omero.labels.readings import of_regions
from yaaggs_omero.labels.statements import (
    NO_SCAN,
    AfterPrediction,
    Origin,
    Statement,
    from_key_values,
    from_tags,
    from_verdict,
)
from yaaggs_omero.labels.table_statements import cases_of_scans, statement_of, statements_of_reports
from yaaggs_omero.labels.tables import Table
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.omero import attachments, queries
from yaaggs_omero.omero.connection import Connection
from yaaggs_omero.omero.discovery import Node, image_id_of, scans_in, scans_of_all
from yaaggs_omero.omero.images import PAGE_ROWS
from yaaggs_omero.omero.lineage import lineages_of
from yaaggs_omero.omero.linked_annotations import Attachment, Note, after_prediction, notes_on
from yaaggs_omero.omero.session import Server
from yaaggs_omero.omero.table_matching import RowMatcher, is_about_regions
from yaaggs_omero.references import Scan

SOURCE = "omero"

log = logging.getLogger(__name__)


def harvest_omero(
    server: Server,
    targets: Sequence[str],
    vocabulary: Vocabulary,
    with_unmatched: bool = False,
    shown: Mapping[str, float] | None = None,
) -> list[Statement]:
    """Return at least one statement for every scan in targets such as `Project:12`, `Image:7` or `Group:4`.

    `with_unmatched` adds one about `NO_SCAN` for each attached report or part that has no scan. `shown` says when
    each slide's first grade was shown, which OMERO forgets once that grade is replaced or retracted.
    """
    statements = _Harvest(server, scans_of_all(server, targets), vocabulary, shown).statements()
    return [one for one in statements if with_unmatched or one.scan != NO_SCAN]


class Surroundings(NamedTuple):
    """A scan's statements, and the tags and key-values on it or on a dataset or project that holds it."""

    scan: Scan
    statements: list[Statement]
    tags: list[str]
    pairs: list[tuple[str, str]]


def surroundings_of(server: Server, scans: Sequence[Scan], vocabulary: Vocabulary) -> Iterator[Surroundings]:
    """Yield each scan's surroundings. No attached table is downloaded, since the daemon asks about every new scan."""
    for start in range(0, len(scans), PAGE_ROWS):
        yield from _Harvest(server, scans[start : start + PAGE_ROWS], vocabulary).surroundings()


class _Harvest:
    def __init__(
        self, server: Server, scans: Sequence[Scan], vocabulary: Vocabulary, shown: Mapping[str, float] | None = None
    ) -> None:
        self._server, self._vocabulary = server, vocabulary
        self._scans = {image_id_of(scan): scan for scan in scans}
        self._lineages = lineages_of(server, self._scans)
        self._under: dict[Node, list[int]] = defaultdict(list)  # only the images being harvested
        for image_id, lineage in self._lineages.items():
            for node in (Node("Image", image_id), *lineage.datasets, *lineage.projects):
                self._under[node].append(image_id)
        self._notes = notes_on(server, sorted(self._under))
        for image_id, scan in self._scans.items():
            if shown and (shown_ms := round(1000 * shown.get(str(scan.reference), 0))):
                self._notes[Node("Image", image_id)].append(Note(Node("Image", image_id), "", shown_ms, shown_ms, True))

    def statements(self) -> Iterator[Statement]:
        for image_id, scan in self._scans.items():
            yield from self._without_tables(image_id, scan)
        links: dict[Attachment, list[Note]] = defaultdict(list)
        for notes in self._notes.values():
            for note in notes:
                if note.attachment and attachments.is_table(note.attachment):
                    links[note.attachment].append(note)
        for attachment, notes in links.items():
            try:
                yield from self._from_attachment(attachment, notes)
            except YaaggsError as error:
                kind = UnavailableError if isinstance(error, UnavailableError) else YaaggsError
                raise kind(
                    f"Attachment {attachment.id} on {notes[0].on} may hold labels, but cannot be used. {error} "
                    "If it holds none, remove it from there."
                ) from None

    def surroundings(self) -> Iterator[Surroundings]:
        for image_id, scan in self._scans.items():
            lineage = self._lineages[image_id]
            nodes = (Node("Image", image_id), *lineage.datasets, *lineage.projects)
            notes = [note for node in nodes for note in self._notes[node]]
            tags, pairs = [note.tag for note in notes if note.tag], [pair for note in notes for pair in note.pairs]
            yield Surroundings(scan, list(self._without_tables(image_id, scan)), tags, pairs)

    def _without_tables(self, image_id: int, scan: Scan) -> Iterator[Statement]:
        yield from self._from_datasets(image_id, scan)
        yield from self._from_image(Node("Image", image_id), scan)

    def _from_datasets(self, image_id: int, scan: Scan) -> Iterator[Statement]:
        """Yield the scan's datasets, and the patient, case and site that their key-values give.

        A dataset's label is never taken, since most cores of a cancer case are benign.
        """
        datasets = sorted(self._lineages[image_id].datasets)
        for name in [str(dataset) for dataset in datasets] or [""]:
            yield Statement(scan, True, Origin(SOURCE, f"Image:{image_id}"), dataset=name)
        for dataset in datasets:
            for note in self._notes[dataset]:
                origin = Origin(SOURCE, f"{dataset} key-values", note.author)
                said = from_key_values(scan, True, origin, note.pairs, self._vocabulary)
                if said.patient or said.case or said.site:
                    yield Statement(scan, True, origin, patient=said.patient, case=said.case, site=said.site)

    def _from_image(self, image: Node, scan: Scan) -> Iterator[Statement]:
        tags: dict[Origin, list[str]] = defaultdict(list)
        for note in self._notes[image]:
            after = after_prediction(note.made_ms, self._notes[image])
            if note.verdict:
                yield from_verdict(scan, True, f"{image} verdict", note.verdict)
            elif note.pairs:
                origin = Origin(SOURCE, f"{image} key-values", note.author, after)
                yield from_key_values(scan, True, origin, note.pairs, self._vocabulary)
            elif note.tag:
                tags[Origin(SOURCE, f"{image} tags", note.author, after)].append(note.tag)
        for origin, texts in tags.items():
            yield from_tags(scan, True, origin, texts, self._vocabulary)

    def _from_attachment(self, attachment: Attachment, links: Sequence[Note]) -> Iterator[Statement]:
        """Yield the statements in an attachment. It is read once, and matched under every object that it is on."""
        tables = attachments.label_tables(self._server, attachment, self._vocabulary)
        if not tables:
            return
        query = partial(Connection.column, query=queries.FILE_UPDATED, id=attachment.file_id)
        edited_ms = max(self._server.call(query), default=0)
        newest_first = sorted(links, key=lambda note: -note.linked_ms)
        first_link = {image_id: note for note in newest_first for image_id in self._under[note.on]}
        scans = self._scans_under([note.on for note in links])

        def origin_of(place: str, image_id: int) -> Origin:
            link = first_link[image_id]
            after = self._row_after_prediction(image_id, link, edited_ms)
            return Origin(SOURCE, f"{link.on} {place}", link.author, after, attachment.name)

        def origin_in(scan: Scan, rows: Rows) -> Origin:
            image_id = next(iter(first_link)) if scan == NO_SCAN else image_id_of(scan)
            return origin_of(f"{rows.table.name}, line {rows.rows[0][0]}", image_id)

        for table in tables:
            slides, reports = sorted_rows(table, self._vocabulary)
            listed = [
                statement_of(rows, self._scans[image_id], True, origin_of(place, image_id), is_said)
                for image_id, place, rows, is_said in self._rows(attachment, table, slides, scans)
                if image_id in first_link
            ]
            if reports:
                under = [self._scans[image_id] for image_id in first_link]
                keyed = [one for scan in under for one in self._without_tables(image_id_of(scan), scan)]
                if cases := cases_of_scans(under, keyed + listed, self._vocabulary):  # or it is not about these images
                    yield from statements_of_reports(reports, cases, origin_in)
            found: dict[Scan, list[Statement]] = defaultdict(list)
            for statement in listed:
                found[statement.scan].append(statement)
            regions = is_about_regions(table)
            for statements in found.values():
                yield from [_of_regions(statements)] if regions else statements

    def _scans_under(self, nodes: Sequence[Node]) -> dict[int, Scan]:
        """Return all the scans under these objects by id, even those that are not being harvested.

        Without the others, a name that two images share would seem to fit only ours.
        """
        scans = {node.id: self._scans[node.id] for node in nodes if node.kind == "Image"}
        for kind in ("Dataset", "Project"):
            listed = scans_in(self._server, kind, [node.id for node in nodes if node.kind == kind])
            scans |= {image_id_of(scan): scan for scan in listed}
        self._lineages |= lineages_of(self._server, [each for each in scans if each not in self._lineages])
        return scans

    def _rows(
        self, attachment: Attachment, table: Table, slides: Sequence[tuple[Rows, bool]], scans: dict[int, Scan]
    ) -> Iterator[tuple[int, str, Rows, bool]]:
        """Yield the image id and the place of each of `slides` that names one of the scans, and then that item."""
        if not slides:
            return
        matcher, unmatched = RowMatcher(table, scans, self._lineages, self._scans), []
        unit = "row" if attachment.mimetype == attachments.OMERO_TABLE else "line"
        for rows, is_said in slides:
            number, cells = rows.rows[0]
            place = f"{table.name}, {unit} {number}"
            if scan := matcher.find(cells, place):
                yield image_id_of(scan), place, rows, is_said
            else:
                unmatched.append(number)
        if unmatched:
            message = "Attachment %d: none of its scans is named in %d of its rows; the first is %s %d."
            log.warning(message, attachment.id, len(unmatched), unit, unmatched[0])

    def _row_after_prediction(self, image_id: int, link: Note, edited_ms: int) -> AfterPrediction:
        """Return whether an image's row in a table was written after the image showed our prediction.

        It is "maybe" if only the file's content changed since, for that does not say which rows did.
        """
        on_image = self._notes[Node("Image", image_id)]
        if after_prediction(link.made_ms, on_image) == "yes":
            return "yes"
        return "maybe" if after_prediction(edited_ms, on_image) == "yes" else "no"


def _of_regions(rows: Sequence[Statement]) -> Statement:
    """Return one statement for a slide, from the rows about its regions."""
    cancers = [row for row in rows if row.reading.is_cancer]
    written = "; ".join(dict.fromkeys(row.written for row in cancers))
    return replace((cancers or rows)[0], reading=of_regions(row.reading for row in rows), written=written)
