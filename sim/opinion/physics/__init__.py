"""Parts of a report that appear when a study has the shape for them. Each holds its estimates and its figure."""
