"""How a run grows: later batches of documents, and the topics that they or the user bring."""
