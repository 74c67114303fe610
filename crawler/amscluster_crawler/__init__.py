"""The Scrapy project that gathers labelled news, and the extraction of what it stored.

`spiders` read `listings` over the `net` and put pages into `storage`. `articles` judges a page, and
`extract` turns the stored pages into a corpus. The Snakefile imports `config` and `storage.folder`
at every start, so those two load no heavy library.
"""
