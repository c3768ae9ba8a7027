"""Builds the daemon that a configuration describes."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from yaaggs_omero.cli.config import Config, GradingSettings
from yaaggs_omero.cli.harvesting import configured_harvester, refresh_manifest
from yaaggs_omero.cli.wiring import SlideOpener, server_for
from yaaggs_omero.daemon.chores import Chore
from yaaggs_omero.daemon.job import GradingJob
from yaaggs_omero.daemon.ledger import copy_of_ledger, open_ledger
from yaaggs_omero.daemon.loop import Daemon
from yaaggs_omero.daemon.protocols import Destination, Source
from yaaggs_omero.daemon.watch import FolderSource
from yaaggs_omero.daemon.workers import LocalWorkers
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export.folder import ResultsFolder
from yaaggs_omero.model.card import read_card_for_grading
from yaaggs_omero.qupath.publish import QuPathDestination

if TYPE_CHECKING:
    from yaaggs_omero.omero.session import Server

LEDGER = "ledger.sqlite"


@contextmanager
def daemon_for(config: Config, dry_run: bool = False) -> Iterator[Daemon]:
    """Every mistake in the configuration is found before anything is written."""
    if config.model is None or config.out is None:
        missing = "model" if config.model is None else "out"
        raise YaaggsError(f"The daemon needs the key {missing} in its configuration, or the option --{missing}.")
    card = read_card_for_grading(config.model)
    with server_for(config.omero if _watches_omero(config) else None) as server:
        sources, destinations = _sources(config, server), _destinations(config, server)
        if card.demonstration and destinations and not config.publish_demonstration:
            raise YaaggsError(
                f"{config.model} is a demonstration model, which says nothing about real tissue. To publish its "
                "results to OMERO or QuPath all the same, set publish_demonstration = true in the configuration."
            )
        chores = _chores(config, server)
        opener = SlideOpener(config.grading.mpp, server)
        with (
            (copy_of_ledger if dry_run else open_ledger)(config.ledger or config.out / LEDGER) as ledger,
            closing(workers_for(config.model, config.grading, opener)) as workers,
        ):
            yield Daemon(
                sources=sources,
                admit=opener.admit,
                workers=workers,
                results=ResultsFolder(config.out),
                destinations=destinations,
                ledger=ledger,
                card=card,
                given_mpp=config.grading.mpp,
                publish_demonstration=config.publish_demonstration,
                chores=chores,
            )


def workers_for(model_folder: Path, grading: GradingSettings, opener: SlideOpener) -> LocalWorkers:
    job = GradingJob(opener.visit, model_folder, grading.device, grading.precision)
    return LocalWorkers(job, grading.workers, grading.deadline_s)


def _chores(config: Config, server: "Server | None") -> list[Chore]:
    if config.labels.manifest is None:
        return []
    refresh = partial(refresh_manifest, configured_harvester(config, server), config.labels.manifest)
    return [Chore(refresh, config.labels.refresh_s)]


def _watches_omero(config: Config) -> bool:
    """An [omero] table with no scope is just a login, for other commands."""
    return bool(config.omero and (config.omero.groups or config.omero.projects or config.omero.datasets))


def _sources(config: Config, server: "Server | None") -> list[Source]:
    since = config.start_of_since
    sources: list[Source] = [
        FolderSource(folder, config.watch.settle_s, skip=config.out, since=since) for folder in config.watch.folders
    ]
    if server is not None:
        from yaaggs_omero.omero.discovery import OmeroSource

        sources.append(OmeroSource(server, since))
    if not sources:
        raise YaaggsError(
            "There is nothing to watch. Give folders under [watch], or groups, projects or datasets under [omero]."
        )
    return sources


def _destinations(config: Config, server: "Server | None") -> list[Destination]:
    destinations: list[Destination] = [QuPathDestination(project) for project in config.qupath]
    if server is not None:
        from yaaggs_omero.omero.publish import OmeroDestination

        destinations.append(OmeroDestination(server))
    return destinations
