"""What a tree means: the schema, declarations, programs and environments."""
