import labrig

globals().update(labrig.load_inventory(__file__))
