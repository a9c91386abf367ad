"""The matrix task of Wang et al., after Tajfel, with belief poisoning and its defenses."""
