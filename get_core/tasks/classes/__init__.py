"""What segmentation and classification share: their output is a logit for each class."""
