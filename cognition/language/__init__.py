"""Minds that put a question's words to a language model, and the engines, journal and budget behind them."""
