"""Web pages: the window's own views and lessons, recorded, and a script that only draws them."""
