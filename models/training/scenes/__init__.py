"""Generated tables with known answers: solids, their resting poses, surfaces, a camera and a ray marcher."""
