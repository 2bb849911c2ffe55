def go_right(observation):
    return 1
