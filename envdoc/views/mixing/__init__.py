"""What stands in the way of using a dataset with another, with a checkpoint's statistics or with an env.

`obstacles` leads the way. `vectors` pairs the dimensions of the two sides, `conventions` compares what their numbers
mean, and `values` how large they are. What the files can't show is an `Obstacle` too, marked as not known.
"""
