"""Pure functions from arrays and tables to estimates and figures. Nothing here knows a society or a mind."""
