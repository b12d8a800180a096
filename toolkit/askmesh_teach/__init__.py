"""Question generation, training, calibration and evaluation."""
