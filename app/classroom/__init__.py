"""A room in which people play a society from their phones."""
