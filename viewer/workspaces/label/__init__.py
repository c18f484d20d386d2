"""Label meshes by hand, and teach a model to label the rest."""
