"""The browser laboratory, on Mesa's SolaraViz."""
