// Solara runs this file on every page. Its own template names no language, and forbids zooming.
document.documentElement.lang = "en";
document.querySelector("meta[name=viewport]").content = "width=device-width, initial-scale=1";
