def calibrate(network, validation):
    return {"balanced": 0.5}
