"""The rule minds, which read the facts of a question and not its words."""
