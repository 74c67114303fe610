"""Learning topics from examples and keywords, with the help of the unlabelled documents."""
