"""The budget task of Lee."""
