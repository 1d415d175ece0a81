"""What every feature stands on: one profile's `Core`, its jobs, and the values that pass through the hooks."""
