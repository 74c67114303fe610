"""The Scrapy project that gathers labelled news, and the extraction of what it stored."""
