"""Extracting articles from web pages, and pages from WARC archives."""
