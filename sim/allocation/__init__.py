"""The allocation school: arbitrary labels, no self-interest, anonymous targets."""
