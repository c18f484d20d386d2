"""One class for the whole mesh. Each sample votes, and the mesh's logits are the votes' mean."""
