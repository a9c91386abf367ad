"""In-context probes: does a mind update its beliefs and its trust as the Bayesian rule does, and with what b?"""
