"""Setting each claim beside its evidence."""
