"""Reads the numeric columns of a LeRobot or GR00T folder's frames, in one pass and in flat memory.

    Parquet files ─> `blocks` of whole episodes ─> `sums` and `samples` ─> a `Reading` ─> `Frames`

`reading` leads the way, and `measuring` makes the pass. A `Reading` depends only on the frames and on the features'
shapes, so it can be cached while the other metadata is edited. No image or video is decoded.
"""
