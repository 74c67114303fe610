"""Reading an article by its site's CSS selectors."""

from amscluster.corpus.pages.article import Article, Selectors, extract_article
from amscluster.util.errors import InputError
from amscluster_crawler.site import Site


def read_article(html: str, url: str, site: Site) -> Article:
    selectors = Selectors(site.body, site.title, site.date, tuple(site.remove))
    return extract_article(html, url, selectors)


def check_selectors(name: str, site: Site) -> None:
    """Refuse invalid CSS at once: later it would pass for a fault of each page."""
    settings = [(part, getattr(site, part)) for part in ("body", "title", "date")]
    for part, css in [*settings, *(("remove", css) for css in site.remove)]:
        try:
            extract_article("<p>", selectors=Selectors(body=css))
        except InputError:
            raise InputError(f"crawl.sites.{name}.{part} is not valid CSS: {css}") from None
