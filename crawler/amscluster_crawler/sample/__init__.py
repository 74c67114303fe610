"""The sample site: model-written, fictional articles, served on loopback."""
