"""The consensus roster of Del Giudice et al."""
