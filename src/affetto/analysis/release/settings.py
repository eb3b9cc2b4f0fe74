"""The release pipeline's settings."""

from pydantic import Field

from affetto.models.common_scale import ScaleMap
from affetto.options import Options


class ReleaseSettings(Options):
    """See conf/base/parameters_release.yml."""

    corpora: dict[str, ScaleMap | None]
    model: str
    exclude: list[str]
    folds: int = Field(ge=2)
    trials: int = Field(ge=1)
