"""The statistics that a profile is made of, each in memory that does not grow with the logs."""
