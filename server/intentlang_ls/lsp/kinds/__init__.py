"""The kinds of document. Each is one object, which holds its buffers and serves its requests."""
