"""Where a reading is accepted, and where it is sure. docs/figures.md says how these were chosen."""

COW_EVIDENCE = 0.0
"""Log odds above which a spot is a cow."""
SURE_COW_EVIDENCE = 1.5
SURE_POSE = 3.0
"""Log odds of the pose, taught."""
SURE_POSE_UNTAUGHT = 5.0
SECOND_LOOK = 4.0
"""A cow whose pose has lower log odds than this is judged again from more views."""
UNTAUGHT_WEIGHT, VOTE_WEIGHT, STANDING_BIAS = 0.15, 6.0, -0.8
"""The bias is against standing because there is one way to stand and many to fall, some of them never taught."""
USUAL_STRANGENESS, STRANGENESS_WEIGHT = 1.3, 4.0
"""Looking more like the taught cows than this counts for being a cow, and less against."""
COW_SIZES = (0.55, 1.75)
"""How much smaller and larger than usual a cow can look, near the camera or far from it."""

DIE_EVIDENCE = 1.5
SURE_DIE_EVIDENCE = 3.0
SURE_FACE = 0.93
STONE_EVIDENCE = 0.0
