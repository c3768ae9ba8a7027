"""The configuration's `[scope]` table: rules that keep other organs and stains from the model."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from pydantic import BaseModel, ConfigDict


class ScopeRules(BaseModel):
    """A slide must pass every rule that is given. Each is a list of patterns with * and ?, in any letter case."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: tuple[str, ...] = ()
    skip_names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    skip_tags: tuple[str, ...] = ()
    key_values: dict[str, tuple[str, ...]] = {}
    skip_key_values: dict[str, tuple[str, ...]] = {}

    def admits_name(self, name: str) -> bool:
        return _passes([name], self.names, self.skip_names)

    def admits_notes(self, tags: Collection[str], pairs: Collection[tuple[str, str]]) -> bool:
        """Return whether an OMERO image's tags and key-value pairs pass the rules."""

        def values(key: str) -> list[str]:
            return [value for name, value in pairs if _plain(name) == _plain(key)]

        return (
            _passes(tags, self.tags, self.skip_tags)
            and all(_passes(values(key), patterns, ()) for key, patterns in self.key_values.items())
            and all(_passes(values(key), (), patterns) for key, patterns in self.skip_key_values.items())
        )


def _passes(texts: Collection[str], wanted: Collection[str], unwanted: Iterable[str]) -> bool:
    def any_match(patterns: Iterable[str]) -> bool:
        # OMERO's image names have brackets, so a bracket in a pattern matches only a bracket.
        return any(fnmatchcase(_plain(text), _plain(one).replace("[", "[[]")) for one in patterns for text in texts)

    return (not wanted or any_match(wanted)) and not any_match(unwanted)


def _plain(text: str) -> str:
    return text.strip().casefold()
