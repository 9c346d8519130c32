import labrig

labrig.deploy()
