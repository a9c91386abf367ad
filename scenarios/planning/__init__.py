"""From what a user asks for to numbered runs: the study, its grid, its minds, its seeds and its identity."""
