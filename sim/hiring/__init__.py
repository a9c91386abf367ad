"""The hiring city of Wu et al."""
