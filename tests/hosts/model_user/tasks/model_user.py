"""A task that asks for the models as llama.cpp does, and needs no compile."""

import json

from labrig_tasks.llama_cpp import models

from labrig.api import Choice, Component


class ModelUser(Component):
    name = "model-user"
    auto = False

    def conflicts(self, settings):
        return models.conflicts(settings)

    def choose(self, context):
        seen = {model.name: [model.path, model.megabytes, model.facts] for model in models.declared(context)}
        return Choice("download", json.dumps(seen), afterwards=models.steps(context), source_pins=models.pins(context))
