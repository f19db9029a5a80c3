"""All that mends OpenMMLab on today's torch: one small file per fault."""
