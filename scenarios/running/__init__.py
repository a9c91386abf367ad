"""Playing the runs that a folder lacks: on cores, on engines or on a cluster."""
