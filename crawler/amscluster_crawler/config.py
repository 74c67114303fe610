"""The `crawl:` section of the config. Snakemake imports this at each start, so it stays light."""

import datetime as dt
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml
from pydantic import Field, field_validator, model_validator

from amscluster.corpus.dates import parse_date
from amscluster.corpus.limits import MAX_DOCUMENT_BYTES
from amscluster.util.errors import InputError
from amscluster_crawler.reasons import Reason
from amscluster_crawler.sample import articles
from amscluster_crawler.site import Site, StrictModel

_PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}


class Period(NamedTuple):
    """The dates between which a crawl takes articles. Either end may be open."""

    since: dt.date | None = None
    until: dt.date | None = None

    def excludes(self, date: dt.date | None) -> Reason | None:
        """Why an article of this date is not taken, or None if it is."""
        if date is None:
            return Reason.UNDATED if self.since or self.until else None
        if self.since and date < self.since:
            return Reason.TOO_OLD
        return Reason.TOO_NEW if self.until and date > self.until else None


class CrawlConfig(StrictModel):
    """The settings under `crawl:`, with the user's sites laid over the presets."""

    per_category: int = Field(default=300, ge=1)
    min_per_category: int | None = Field(default=None, ge=1)
    min_characters: int = Field(default=50, ge=1)
    since: dt.date | None = None
    until: dt.date | None = None
    delay: float = Field(default=1.0, ge=0)
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=20.0, gt=0)
    retries: int = Field(default=3, ge=0, le=10)
    max_retry_after: float = Field(default=60.0, ge=0)
    max_page_mb: float = Field(default=10.0, ge=0.001, le=MAX_DOCUMENT_BYTES / 1e6)
    max_listing_pages: int = Field(default=1000, ge=1)
    max_hours: float = Field(default=12.0, gt=0)
    contact: str | None = Field(default=None, pattern=r"^[ -~]*$")
    sites: dict[str, Site] = Field(default_factory=dict)

    @field_validator("min_per_category", "contact", mode="before")
    @classmethod
    def _read_null(cls, value: Any) -> Any:
        """--config delivers nested values as strings."""
        return None if value in ("null", "None", "") else value

    @field_validator("since", "until", mode="before")
    @classmethod
    def _read_date(cls, value: Any) -> dt.date | None:
        if value in (None, "null", "None", ""):
            return None
        if date := parse_date(str(value), local=True):
            return date
        raise ValueError(f"write the date as 2026-03-31, not {str(value)[:40]!r}")

    @model_validator(mode="after")
    def _check_period(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is later than until ({self.until})")
        return self

    @field_validator("sites", mode="before")
    @classmethod
    def _lay_over_presets(cls, sites: Any) -> Any:
        if not isinstance(sites, dict):
            return sites or {}
        return {
            name: overlay(_preset(name), site) if name in _PRESETS else site
            for name, site in sites.items()
        }

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    def site_names(self) -> list[str]:
        return list(dict.fromkeys([articles.NAME, *_PRESETS, *self.sites]))

    def site(self, name: str) -> Site:
        if name in self.sites:
            return self.sites[name]
        if name not in _PRESETS:
            raise InputError(
                f"There is no site called {name!r}. Choose from {', '.join(self.site_names())}, "
                f"or describe it under crawl.sites.{name} in your config."
            )
        return Site.model_validate(_preset(name))

    def quota(self, name: str) -> int:
        """The number of articles wanted in each category."""
        if name == articles.NAME:
            return min(self.per_category, articles.per_category())
        return self.per_category

    def minimum(self, name: str) -> int:
        """The fewest articles that a category may end with."""
        return min(self.quota(name), self.min_per_category or self.per_category)

    def fetch_params(self, name: str) -> dict[str, Any]:
        """The settings that decide which pages a crawl gathers."""
        site = self.site(name)
        return self._shared_params(name, site) | {
            **site.shown(include={"categories", "hosts"}, exclude_none=True),
            # These change with what is hidden.
            **({"listings": list(site.category_of)} if site.secrets.any else {}),
            **self.model_dump(include={"max_page_mb", "max_listing_pages"}),
        }

    def extract_params(self, name: str) -> dict[str, Any]:
        """The settings that decide which corpus comes of the stored pages."""
        site = self.site(name)
        return self._shared_params(name, site) | {
            **site.model_dump(include={"body", "title", "date", "remove"}),
            "categories": {
                name: [listing.key for listing in listings]
                for name, listings in site.listings.items()
            },
            "min_characters": self.min_characters,
        }

    def judging_params(self, name: str) -> dict[str, Any]:
        """The settings that decide whether a stored page is usable, and what its text is."""
        return {k: v for k, v in self.extract_params(name).items() if k not in ("quota", "minimum")}

    def _shared_params(self, name: str, site: Site) -> dict[str, Any]:
        return {
            "site": name,
            "quota": self.quota(name),
            "minimum": self.minimum(name),
            **site.model_dump(include={"article_urls", "skip_urls"}),
            **self.model_dump(mode="json", include={"since", "until"}, exclude_none=True),
        }

    def shown(self) -> dict[str, Any]:
        """Every setting, with the API keys in listings' addresses hidden."""
        sites = {name: site.shown() for name, site in self.sites.items()}
        return self.model_dump(mode="json") | {"sites": sites}


def _preset(name: str) -> dict[str, Any]:
    return yaml.safe_load(_PRESETS[name].read_text(encoding="utf-8"))


def overlay(preset: Any, changes: Any) -> Any:
    """The preset with the user's changes. Mappings merge, and other values replace."""
    if not (isinstance(preset, dict) and isinstance(changes, dict)):
        return changes
    return preset | {key: overlay(preset.get(key), value) for key, value in changes.items()}
