"""The search for the topics and subtopics that later batches of documents bring."""
