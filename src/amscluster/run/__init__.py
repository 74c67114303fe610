"""A run: the archive of its documents, the pipeline that fills it, its edits and its results."""
