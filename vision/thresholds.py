"""Where a reading is accepted, and where it is sure. docs/figures.md says how these were chosen."""

COW_EVIDENCE = 0.0
"""Log odds above which a spot is a cow."""
SURE_COW_EVIDENCE = 1.5
SURE_POSE = 3.0
"""Log odds of the pose, taught."""
SURE_POSE_UNTAUGHT = 5.0
SECOND_LOOK = 6.5
"""A cow whose pose has lower log odds than this is judged again from more views."""
USUAL_LIKENESS = 0.45
"""A cosine to the nearest taught cow above this counts for being a cow, and below it against."""
COW_SIZES = (0.55, 1.75)
"""How much smaller and larger than usual a cow can look, near the camera or far from it."""

DIE_EVIDENCE = 0.0
SURE_DIE_EVIDENCE = 2.0
SURE_FACE = 0.93
STONE_EVIDENCE = 0.0
