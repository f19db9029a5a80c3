"""The largest inputs that we accept. Anything past them is refused before work starts."""

MAX_BOXES_PER_FRAME = 2_000
# Nearly four days at 30 frames/s. Larger numbers are usually timestamps in the wrong column.
MAX_FRAME_NUMBER = 10_000_000
MAX_FRAME_RATE = 100_000
# In pixels: enough for 8K video.
MAX_IMAGE_SIDE = 8_192
# True and tracked identities together, in one sequence. IDF1 needs memory for their square.
MAX_SCORED_IDENTITIES = 20_000
