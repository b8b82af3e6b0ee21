"""The studies and the benchmarks: programs that use bayesnets as a user would."""
