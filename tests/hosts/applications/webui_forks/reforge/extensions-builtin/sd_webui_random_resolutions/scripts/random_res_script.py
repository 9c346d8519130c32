import os

os.makedirs(os.path.join(scripts.basedir(), "random_res_config"), exist_ok=True)
