"""Parsers that turn one listing page into links. They use no network."""
