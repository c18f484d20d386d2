"""Pictures and animations of a state, drawn by the viewer itself with no display."""
