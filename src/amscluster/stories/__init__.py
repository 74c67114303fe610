"""Stories: the documents that report one event."""
