"""Imports a package that the requirements lack."""

import joblib
