"""What can be calculated from a plan, without running anything."""
