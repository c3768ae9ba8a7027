"""Builds the daemon that a configuration describes."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from yaaggs_omero.app.config import Config, GradingSettings
from yaaggs_omero.app.diagnoses import look_for_sign_outs
from yaaggs_omero.app.harvesting import configured_harvester, refresh_manifest
from yaaggs_omero.app.opening import SlideOpener, server_for
from yaaggs_omero.app.records import bookkeeper_for
from yaaggs_omero.app.working import device_for, workers_of
from yaaggs_omero.daemon.faults import Faults
from yaaggs_omero.daemon.intake import Intake
from yaaggs_omero.daemon.job import GradingJob, Report
from yaaggs_omero.daemon.loop import Chore, Daemon
from yaaggs_omero.daemon.protocols import Destination, Source
from yaaggs_omero.daemon.publisher import Publisher
from yaaggs_omero.daemon.watched_folder import FolderSource
from yaaggs_omero.daemon.workers import Workers
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import ModelCard, read_card_for_grading
from yaaggs_omero.qupath.publish import QuPathDestination

if TYPE_CHECKING:
    from yaaggs_omero.omero.session import Server

_SPAN_OF_A_CASE = timedelta(days=30)  # an image from so long before `since` is listed, for its case to know of it


@contextmanager
def daemon_for(config: Config, dry_run: bool = False) -> Iterator[Daemon]:
    """Yield the daemon for a configuration. Every mistake in that is found before anything is written."""
    card, _ = read_card_for_grading(config.required("model")), config.required("out")
    with server_for(config.omero if config.watches_omero else None) as server:
        sources, destinations = sources_for(config, server), destinations_for(config, server)
        require_fit_to_publish(card, config)
        grading, model, faults = config.grading, config.required("model"), Faults()
        chores, opener = _chores(config, server), SlideOpener(grading.mpp, server, grading.default_mpp)
        with (
            closing(workers_for(model, card, grading, opener)) as workers,
            bookkeeper_for(config, "read" if dry_run else "daemon", server, is_serving=True) as books,
        ):
            # This loads OMERO, so only a daemon that hides answers does it.
            sign_outs = partial(look_for_sign_outs, config, server, books.record)
            yield Daemon(
                intake=Intake(sources, books, faults, config.sweep_s, config.start_of_since),
                admit=opener.admit,
                workers=workers,
                books=books,
                publisher=Publisher(destinations, books.record, faults, config.publish_demonstration),
                faults=faults,
                card=card,
                model_folder=model,
                given_mpp=grading.mpp or grading.default_mpp,
                chores=chores,
                lookouts=[Chore("Looking for diagnoses", sign_outs, config.sweep_s)] if config.qupath or server else [],
            )


def require_fit_to_publish(card: ModelCard, config: Config) -> None:
    publishes = (config.qupath or config.watches_omero) and config.publish != "never"
    if card.demonstration and publishes and not config.publish_demonstration:
        raise YaaggsError(
            f"{config.model} is a demonstration model, which says nothing about real tissue. To publish its "
            "results to OMERO or QuPath all the same, set publish_demonstration = true in the configuration."
        )


def workers_for(model_folder: Path, card: ModelCard, grading: GradingSettings, opener: SlideOpener) -> Workers[Report]:
    job = GradingJob(opener.visit, model_folder.absolute(), card.id, device_for(grading), grading.precision)
    return workers_of(job, grading)


def sources_for(config: Config, server: "Server | None") -> list[Source]:
    since = config.start_of_since
    sources: list[Source] = [
        FolderSource(folder, config.watch.settle_s, skip=config.out) for folder in config.watch.folders
    ]
    if server is not None:
        from yaaggs_omero.omero.source import OmeroSource

        sources.append(OmeroSource(server, since and since - _SPAN_OF_A_CASE))
    if not sources:
        raise YaaggsError(
            "There is nothing to watch. Give folders under [watch], or groups, projects or datasets under [omero]."
        )
    return sources


def destinations_for(config: Config, server: "Server | None") -> list[Destination]:
    destinations: list[Destination] = [QuPathDestination(project) for project in config.qupath]
    if server is not None:
        from yaaggs_omero.omero.publish import OmeroDestination

        destinations.append(OmeroDestination(server))
    return destinations


def _chores(config: Config, server: "Server | None") -> list[Chore]:
    chores = []
    if server is not None:
        from yaaggs_omero.omero.removal import clear_leftovers

        chores.append(Chore("Clearing our leftovers from OMERO", partial(clear_leftovers, server), config.sweep_s))
    if config.labels.manifest is not None:
        refresh = partial(refresh_manifest, configured_harvester(config, server), config.labels.manifest)
        chores.append(Chore("The manifest", refresh, config.labels.refresh_s))
    return chores
