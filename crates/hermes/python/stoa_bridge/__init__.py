"""What Stoa adds to the worker. Each part degrades alone when a name that it uses is gone from Hermes."""
