"""What is derived from a folder: tables, findings, figures and the report."""
