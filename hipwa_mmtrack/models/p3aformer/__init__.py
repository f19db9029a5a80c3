"""P3AFormer: pixel-wise propagation and prediction. Its association is in trackers/."""
