"""Rules about what agents do on failure."""
