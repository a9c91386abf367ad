"""The opinion and trust population of Caticha et al."""
