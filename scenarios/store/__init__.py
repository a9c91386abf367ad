"""The result folder: its manifest, its parts, and the migration of older formats."""
