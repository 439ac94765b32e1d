"""Training and running the embedder and the classifier, on files and folders."""
