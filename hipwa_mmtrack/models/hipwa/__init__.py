"""HiPWA: regions, encoder, head, motion and losses."""
