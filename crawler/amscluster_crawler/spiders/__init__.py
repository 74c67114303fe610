"""The spiders for a first crawl, a refresh and a check of a site, and what they share."""
