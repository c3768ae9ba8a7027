"""Which QuPath project to publish to, and how its entries name our slides."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class QuPathSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    project: Path = Field(description="The .qpproj file, or the folder that holds project.qpproj")
    path_map: dict[str, str] = Field(
        default={}, description="The start of a path as QuPath's machine writes it, to the same folder on this one"
    )
    omero_web_hosts: dict[str, str] = Field(
        default={}, description="An OMERO.web host, to the host of the OMERO server behind it, where the two differ"
    )

    @property
    def project_file(self) -> Path:
        path = self.project.expanduser().resolve()
        return path if path.suffix == ".qpproj" else path / "project.qpproj"
